import { toWheelhouseError } from '../../base/errors.ts';
import {
  cdpClientLeft,
  cdpClientNavigated,
  cdpClientRefused,
  cdpFilesWanted,
  giveCdpFiles,
} from '../../protocol/commands/cdp-clients.ts';
import { describeFile } from '../../protocol/file-name.ts';
import type { Services } from '../../tools/services.ts';
import type { Tickets } from './tickets.ts';

const STORE_IT_FIRST =
  "A path names one of the browser's stored files: add it with `wheelhouse files put`, or connect through `wheelhouse cdp-bridge`.";

/** Journals what workers report of their CDP clients, and stages the files that those name. */
export function followCdpClients({ browsers, files, journal }: Services, tickets: Tickets): void {
  const from = (actor: string, { browserId, key }: { browserId: string; key: string }) => ({
    caller: tickets.openActor(actor, browserId),
    browserId,
    eventKey: key,
  });

  browsers.onEvent(cdpClientNavigated, async ({ actor, url, failed, lastThisMinute }, source) => {
    const more = lastThisMinute ? ' (its further navigations in this minute are not listed)' : '';
    await journal.record({
      ...from(actor, source),
      kind: 'browser',
      action: 'cdp.navigated',
      summary: `A CDP client went to ${url}${more}`,
      outcome: failed ? 'failed' : 'ok',
      details: { url },
    });
  });

  browsers.onEvent(cdpClientRefused, async ({ actor, reason }, source) => {
    const entry = { action: 'cdp.refused', summary: reason, outcome: 'permission_denied' };
    await journal.record({ ...from(actor, source), kind: 'blocked', ...entry });
  });

  browsers.onEvent(cdpClientLeft, async ({ actor, reason }, source) => {
    const summary = reason ? `A CDP client was disconnected. ${reason}` : 'A CDP client disconnected';
    await journal.record({ ...from(actor, source), kind: 'browser', action: 'cdp.disconnected', summary });
  });

  browsers.onEvent(cdpFilesWanted, async ({ actor, wantId, names }, source) => {
    const { browserId } = source;
    const entry = from(actor, source);
    if (!entry.caller) return;
    async function stage() {
      const found = await Promise.all(names.map((name) => files.find(browserId, name)));
      const uploads = await files.stage(browserId, found);
      const summary = `A CDP client gave a page ${found.map(describeFile).join(', ')}`;
      await journal.record({ ...entry, kind: 'browser', action: 'cdp.uploaded', summary });
      return { uploads };
    }
    const answer = await stage().catch((thrown) => {
      const { code, message } = toWheelhouseError(thrown);
      return { uploads: [], failure: code === 'not_found' ? `${message} ${STORE_IT_FIRST}` : message };
    });
    // A browser that has stopped has no client to answer.
    await browsers.send(browserId, giveCdpFiles, { wantId, ...answer }, { wake: false }).catch(() => undefined);
  });
}
