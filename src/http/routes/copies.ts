import { noSuchBrowser } from '../../browsers/access.ts';
import { copiedSchema, copyBrowser } from '../../protocol/api/browsers.ts';
import type { Invoker } from '../../tools/pipeline/invoke.ts';
import type { Services } from '../../tools/services.ts';
import { type Route, route } from '../route.ts';
import { toolReplyOf } from '../tool-reply.ts';

export function copyRoutes({ browsers }: Services, { invoke }: Invoker): Route[] {
  return [
    // Through the tool, so that its rules and approvals hold here too.
    route(copyBrowser, async ({ caller, params, body: { options, ...body }, http }) => {
      const original = await browsers.existing(caller, params.id, 'own');
      // People read this in the timeline and in approvals. A name finds only the caller's own.
      const from = original.ownerId === caller.account.id ? original.name : original.id;
      const args = { action: 'start', from, ...body, ...options };
      const ended = await invoke({ caller, name: 'browser_control', args, signal: http.req.raw.signal });
      if ('error' in ended) throw ended.error;
      const { browser_id: id, copied } = toolReplyOf(ended.result).data;
      const found = await browsers.find(caller, String(id));
      if (!found) throw noSuchBrowser(String(id));
      return { ...(await browsers.view(found.browser, found.access)), copied: copiedSchema.optional().parse(copied) };
    }),
  ];
}
