import { toInputPoint } from '../emulation/screen-mapping.ts';
import type { Point, Target } from '../view/page-view.ts';
import type { ActionContext } from './action-context.ts';
import { notInteractable } from './targets.ts';

const COPY_LINK_OR_MOVE = 1 | 2 | 16;

/** Drags files and data in from outside the page, as the desktop would, and lets go only where the page accepts them. */
export async function dropOn(
  context: ActionContext,
  target: Target,
  point: Point,
  { files, data }: { files: string[]; data: Record<string, string> },
): Promise<void> {
  const items = Object.entries(data).map(([mimeType, text]) => ({ mimeType, data: text }));
  const at = await context.ask(toInputPoint(context.tab, point));
  const send = (type: 'dragEnter' | 'dragOver' | 'drop', dragOperationsMask: number) => {
    const event = { type, ...at, data: { items, files, dragOperationsMask } };
    return context.input(() => context.tab.cdp.send('Input.dispatchDragEvent', event), target.frame);
  };
  await context.ask(target.callInFrame('watchDrag', true));
  await send('dragEnter', COPY_LINK_OR_MOVE);
  await send('dragOver', COPY_LINK_OR_MOVE);
  const taken = await context.ask(target.callInFrame('wouldTakeDrop'));
  // Dropping with no allowed operation is the way to make a drag leave the page.
  await send('drop', taken ? COPY_LINK_OR_MOVE : 0);
  if (taken) return;
  throw notInteractable(
    `${target.label} refused the drop.`,
    'Name the drop zone itself, check which types it takes, or use browser_file_upload.',
  );
}
