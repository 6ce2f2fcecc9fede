// A full-page screenshot of a page whose content scrolls in a box of its own.
//
// 1. The largest such box is chosen, in any frame.
// 2. It is scrolled through, with a picture at each step, and put back. No style of the page changes.
// 3. The picture of the page is cut at the foot of the box, and the pictures of its content fill the space.
import type { SeenNode } from '../view/capture.ts';
import { ask, orStale, type PageElement } from '../view/documents.ts';
import type { Box, PageView } from '../view/page-view.ts';
import type { Collage } from '../walker/collage.ts';

export interface InnerScroller {
  node: SeenNode;
  element: PageElement;
  /** Its inside, in CSS pixels of the tab's viewport. */
  box: Box;
  top: number;
  range: number;
}

/** Of a box's height. Only the middle of each picture is used, because sticky bars cover its top and bottom. */
const STEP = 0.6;
const STICKY_TOP = 0.25;

function candidatesIn(nodes: SeenNode[]): SeenNode[] {
  const scrolls = ({ role, states }: SeenNode) =>
    role === 'iframe' || states?.some((state) => /^scrolled=\d+%$/.test(state));
  return nodes.flatMap((node) => [
    ...(scrolls(node) && !node.blocked ? [node] : []),
    ...candidatesIn(node.children ?? []),
  ]);
}

async function measure(node: SeenNode): Promise<InnerScroller | undefined> {
  const document = node.role === 'iframe' ? node.children?.[0]?.document : node.document;
  if (!document || !node.box) return undefined;
  const inside = await orStale(ask(document, 'measureScroller', node.role === 'iframe' ? null : node.id));
  if (!inside) return undefined;
  const { id, width, height, top, range } = inside;
  // A frame's document knows nothing of the border around it, which is taken to be the same on all sides.
  const frameBorder = Math.max(0, (node.box.height - height) / 2);
  const { x, y } = inside.border ?? { x: frameBorder, y: frameBorder };
  return { node, element: { document, id }, box: { x: node.box.x + x, y: node.box.y + y, width, height }, top, range };
}

/** The boxes that hide some of their content above or below, the largest first. */
export async function innerScrollers(view: PageView): Promise<InnerScroller[]> {
  const { nodes } = await view.capture({ boxes: true, internal: true });
  const measured = await Promise.all(candidatesIn(nodes).map(measure));
  const areaOf = ({ box }: InnerScroller) => box.width * box.height;
  return measured.filter((each) => each !== undefined).sort((one, other) => areaOf(other) - areaOf(one));
}

interface Unrolling {
  scroller: InnerScroller;
  /** The picture of the page, its size, and where the scroller's box is in it, all in CSS pixels. */
  page: { image: string; width: number; height: number; box: Box };
  /** Pixels of a picture for each CSS pixel. */
  density: number;
  /** The most that the page may grow by. */
  room: number;
  captureBox(): Promise<string>;
  isOutOfTime(): boolean;
}

/** The pieces of the whole picture, and by how many CSS pixels it is taller than the page. */
export async function captureWholeScroller({ scroller, page, density, room, captureBox, isOutOfTime }: Unrolling) {
  const { document, id } = scroller.element;
  const scrollTo = (top: number) => orStale(ask(document, 'scrollAndDraw', id, top));
  const { box } = page;
  const end = Math.max(0, Math.min(scroller.range, room));
  const strips: { top: number; image: string }[] = [];
  try {
    let wanted = 0;
    do {
      const top = await scrollTo(wanted);
      if (top <= (strips.at(-1)?.top ?? -1)) break;
      strips.push({ top, image: await captureBox() });
      wanted = Math.min(end, Math.floor(top + box.height * STEP));
    } while (!isOutOfTime());
  } finally {
    await scrollTo(scroller.top);
  }

  const added = Math.round(strips.at(-1)?.top ?? 0);
  const pixels = (length: number) => Math.round(length * density);
  const band = (image: number, width: number, from: number, to: number, x: number, y: number) => ({
    image,
    from: { x: 0, y: pixels(from), width: pixels(width), height: pixels(to) - pixels(from) },
    x: pixels(x),
    y: pixels(y),
  });
  const foot = Math.min(page.height, box.y + box.height);
  const pieces = [
    band(0, page.width, 0, foot, 0, 0),
    band(0, page.width, foot, page.height, 0, foot + added),
    ...strips.map(({ top }, index) => {
      const from = index === 0 ? 0 : box.height * STICKY_TOP;
      return band(index + 1, box.width, from, box.height, box.x, box.y + top + from);
    }),
  ];
  const collage: Pick<Collage, 'width' | 'height' | 'pieces' | 'images'> = {
    width: pixels(page.width),
    height: pixels(page.height + added),
    pieces: pieces.filter(({ from }) => from.height > 0),
    images: [page.image, ...strips.map(({ image }) => image)],
  };
  return { collage, added };
}
