import { z } from 'zod';
import { WheelhouseError } from '../../base/errors.ts';
import type { CopyRequest } from '../../browsers/copy/copier.ts';
import { browserNameSchema, copiedSitesSchema } from '../../protocol/api/browsers.ts';
import { humanInControl } from '../../screens/lease.ts';
import type { ToolContext } from '../tool.ts';

// What is left of the call for its reply.
const REPLY_MS = 2000;

const requestSchema = z.object({ name: browserNameSchema.optional(), sites: copiedSitesSchema.optional() });

function parse(request: CopyRequest): CopyRequest {
  const { data, error } = requestSchema.safeParse(request);
  if (data) return { ...request, ...data };
  const [issue] = error.issues;
  const field = String(issue?.path[0]);
  throw new WheelhouseError('invalid_argument', `${field}: ${issue?.message}.`, { details: { field } });
}

/** `browser_control`'s `start` with `from`. `copied` is absent if the copy is still being filled. */
export async function copyBrowser(from: string, given: CopyRequest, context: ToolContext<'browsers' | 'screens'>) {
  const { caller, services, signal } = context;
  const request = parse(given);
  const original = await services.browsers.existing(caller, from, 'own');
  // Also for its holder, who may be halfway through a sign-in.
  const lease = await services.screens.control.current(original.id);
  if (lease?.private) throw humanInControl(lease);

  // A copy ends with a call that is cancelled, and outlasts one that only runs out of time.
  const copying = new AbortController();
  const cancel = () => copying.abort(signal.reason);
  signal.throwIfAborted();
  signal.addEventListener('abort', cancel);
  let timer: NodeJS.Timeout | undefined;
  try {
    const { browser, finished } = await services.browsers.copy(caller, original, request, copying.signal);
    const late = new Promise<undefined>((resolve) => {
      const left = context.deadline - Date.now();
      timer = setTimeout(() => resolve(undefined), Math.max(left - REPLY_MS, left / 2));
    });
    return { id: browser.id, copied: await Promise.race([finished, late]) };
  } finally {
    clearTimeout(timer);
    signal.removeEventListener('abort', cancel);
  }
}
