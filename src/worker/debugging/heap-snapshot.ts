import { PassThrough } from 'node:stream';
import type { z } from 'zod';
import { WheelhouseError } from '../../base/errors.ts';
import type { takeHeapSnapshot } from '../../protocol/commands/debugging.ts';
import { formatSize } from '../../protocol/file-name.ts';
import type { ActionContext } from '../actions/action-context.ts';
import { stage } from '../files/staging.ts';
import { createHeapFilter } from './heap-filter.ts';
import { heapMaskFor } from './heap-mask.ts';
import { whileInspecting } from './inspecting.ts';
import type { TypedSecrets } from './secret-typing.ts';

/*
 * A heap is that of a whole process: other tabs of the site, pages that were left, and the walker, which knows its
 * site's secrets.
 *
 * 1. A page that had a secret typed into it may keep it key by key, in any shape, and no search would find that. So once
 *    the store or a person has typed one, there is no snapshot until Chromium has restarted.
 * 2. As for scripts, there is none while a page repeats a password, or is too busy to say.
 * 3. A secret can still come back from the site, and lie there in pieces. So in a browser that knows one, the contents
 *    of all strings are left out.
 * 4. What remains, such as the names of properties and functions, is searched for every secret.
 *
 * The snapshot is filtered as it arrives, so none of this is ever on disk.
 */

function holdsSecret(message: string, next: string): WheelhouseError {
  return new WheelhouseError('permission_denied', message, { next, details: { error: 'PageHoldsSecret' } });
}

async function refuseIfSecret({ session: { views } }: ActionContext, typed: () => TypedSecrets): Promise<void> {
  const holding = await Promise.all(views.documents().map(views.separation.holdsSecret));
  if (typed().guarded) {
    throw holdsSecret(
      'A secret has been typed since this browser started, and a heap may still hold its keystrokes.',
      'Stop the browser with browser_control, which keeps its tabs and logins. Then try again.',
    );
  }
  if (holding.includes(true)) {
    throw holdsSecret('An open page shows a secret, or is too busy to tell.', 'Leave or close that page first.');
  }
}

export async function snapshotHeap(
  context: ActionContext,
  typed: () => TypedSecrets,
): Promise<z.input<typeof takeHeapSnapshot.result>> {
  const { session, tab, signal } = context;
  const { host, views } = session;
  const { fileBytes } = host.spec.limits;
  await refuseIfSecret(context, typed);
  // A walk reports what scripts have put into password fields.
  await context.view.capture({ extent: 'brief', internal: true });
  views.rememberTypedSecrets();
  const secrets = host.masker.secrets.all();
  const stringsWithheld = typed().inField || secrets.some(({ kind }) => kind !== 'field');
  const filter = createHeapFilter({ withholdStrings: stringsWithheld, mask: heapMaskFor(secrets, stringsWithheld) });

  const chunks = new PassThrough({ objectMode: true });
  let received = 0;
  function onChunk({ chunk }: { chunk: string }): void {
    received += chunk.length;
    if (received <= fileBytes) return void chunks.write(chunk);
    const message = `The snapshot is larger than ${formatSize(fileBytes)} (limits.file_size).`;
    chunks.destroy(
      new WheelhouseError('resource_exhausted', message, { next: 'Take it earlier, or have the limit raised.' }),
    );
  }

  async function* filtered(): AsyncIterable<Uint8Array> {
    for await (const chunk of chunks) {
      signal.throwIfAborted();
      yield Buffer.from(filter.push(chunk));
    }
    filter.requireEnd();
    // Another tab of the same process may have had a secret typed meanwhile.
    await refuseIfSecret(context, typed);
    views.rememberTypedSecrets();
    const isKnown = ({ value }: { value: string }) => secrets.some((secret) => secret.value === value);
    if (!host.masker.secrets.all().every(isKnown)) {
      throw holdsSecret('A secret field was filled during the snapshot.', 'Try again.');
    }
  }

  // An error may come before the reader is there.
  chunks.on('error', () => {});
  // The chunks of a snapshot that a caller gave up on may still be arriving.
  await context.ask(tab.cdp.send('HeapProfiler.disable'));
  tab.cdp.on('HeapProfiler.addHeapSnapshotChunk', onChunk);
  tab.cdp.send('HeapProfiler.takeHeapSnapshot').then(
    () => chunks.end(),
    (error) => chunks.destroy(error),
  );
  try {
    const staged = await whileInspecting(context, stage(host.spec, filtered()));
    return { staged, stringsWithheld, ...filter.summary() };
  } finally {
    tab.cdp.off('HeapProfiler.addHeapSnapshotChunk', onChunk);
    chunks.destroy();
    // It frees V8's table of object ids.
    tab.cdp.send('HeapProfiler.disable').catch(() => {});
  }
}
