import { within } from '../../base/waiting.ts';
import type { ActionContext } from '../actions/action-context.ts';
import type { Photograph } from '../actions/photograph.ts';
import { refusalToShow } from '../guard/read-rules.ts';
import { urlOf } from '../session/tab.ts';
import type { SeenNode } from '../view/capture.ts';
import { ask, type PageDocument } from '../view/documents.ts';
import type { Box } from '../view/page-view.ts';
import { boxOutOfFrames, type Placement } from '../view/placement.ts';

export interface PicturedElement {
  node: SeenNode;
  /** In CSS pixels from the picture's corner. */
  box: Box;
}

/** What a document takes over from the frame around it. */
interface Framed {
  placement: Placement;
  clip?: Box;
  unrolled: boolean;
}

const FRAME_ANSWER_MS = 2500;

export function intersection(one: Box, other: Box): Box | undefined {
  const [x, y] = [Math.max(one.x, other.x), Math.max(one.y, other.y)];
  const width = Math.min(one.x + one.width, other.x + other.width) - x;
  const height = Math.min(one.y + one.height, other.y + other.height) - y;
  return width > 0 && height > 0 ? { x, y, width, height } : undefined;
}

const ownNodes = (nodes: SeenNode[]): SeenNode[] =>
  nodes.flatMap((node) => [node, ...(node.role === 'iframe' ? [] : ownNodes(node.children ?? []))]);

/** The elements that pass `wanted` and show in a screenshot that has just been taken, in any frame. */
export async function elementsInPicture(
  { tab, view }: ActionContext,
  { picture, area, offset, beyondViewport }: Photograph,
  wanted: (node: SeenNode) => boolean,
): Promise<PicturedElement[]> {
  // A rule may allow a picture of the page, and none of its text.
  if (await refusalToShow(urlOf(tab))) return [];
  const { nodes, top } = await view.capture({ extent: beyondViewport ? 'whole' : undefined, probeAgain: true });
  const { scroller, added = 0 } = picture.unrolled ?? {};

  function toPicture(box: Box, unrolled: boolean): Box | undefined {
    const isBelow = scroller && box.y >= scroller.box.y + scroller.box.height - 1;
    const shift = unrolled ? (scroller?.top ?? 0) : isBelow ? added : 0;
    const moved = { ...box, x: box.x + offset.x - area.x, y: box.y + offset.y - area.y + shift };
    return intersection(moved, { x: 0, y: 0, width: picture.width, height: picture.height });
  }

  async function inDocument(document: PageDocument, tree: SeenNode[], framed: Framed): Promise<PicturedElement[]> {
    const own = ownNodes(tree).filter((node) => node.role === 'iframe' || wanted(node));
    const unrolledId = scroller?.element.document === document ? scroller.element.id : null;
    const ids = own.map(({ id }) => id);
    const drawn = await ask(document, 'drawnBoxes', ids, unrolledId);
    const found = own.map(async (node, index): Promise<PicturedElement[]> => {
      const place = drawn[index];
      if (!place) return [];
      const inTab = boxOutOfFrames(place.box, framed.placement);
      const clip = framed.clip && !place.unrolled ? intersection(inTab, framed.clip) : inTab;
      const unrolled = framed.unrolled || place.unrolled;
      const box = clip && toPicture(clip, unrolled);
      if (!box) return [];
      const itself = wanted(node) ? [{ node, box }] : [];
      const inner = node.role === 'iframe' ? node.children?.[0]?.document : undefined;
      if (!inner) return itself;
      const inside = ask(document, 'framePlacement', node.id).then((matrix) =>
        inDocument(inner, node.children ?? [], { placement: [matrix, ...framed.placement], clip, unrolled }),
      );
      return [...itself, ...(await within(inside, FRAME_ANSWER_MS, () => new Error('No answer')).catch(() => []))];
    });
    return (await Promise.all(found)).flat();
  }

  return inDocument(top, nodes, { placement: [], unrolled: false });
}
