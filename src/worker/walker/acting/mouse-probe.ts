import { elementAt, matches } from '../tree.ts';

let heard = false;

function hear(): void {
  heard = true;
}

export function listenForMouse(): void {
  heard = false;
  for (const type of ['pointermove', 'mousemove', 'drag']) addEventListener(type, hear, { capture: true, once: true });
}

export const heardMouse = () => heard;

/** Whether the mouse at this point is this document's to hear, and not that of a frame or a scroll bar. */
export function ownsPoint({ x, y }: { x: number; y: number }): boolean {
  const element = elementAt(x, y);
  return (
    element !== undefined && !matches(element, 'iframe, frame, embed, object') && !/pdf/.test(document.contentType)
  );
}
