import { counted } from '../../base/counted.ts';
import type { ActionContext } from '../actions/action-context.ts';
import type { Photograph } from '../actions/photograph.ts';
import type { SeenNode } from '../view/capture.ts';
import { ask } from '../view/documents.ts';
import { elementsInPicture } from './elements-in-picture.ts';

const MAX_DRAWN = 300;

/** These have refs so that they can be read or scrolled. Outlines around them would only crowd the controls. */
const CONTAINERS = /^(iframe|table|grid|treegrid|form|dialog|alertdialog|main|navigation|region|complementary|list)$/;

const isWorthDrawing = ({ target, blocked, unseen, role }: SeenNode) =>
  target === true && !blocked && !unseen && !CONTAINERS.test(role);

/** Replaces the photograph's images with ones in which each control has an outline and its ref. */
export async function drawRefs(context: ActionContext, photograph: Photograph): Promise<void> {
  const { view } = context;
  const { picture, format } = photograph;
  const elements = await elementsInPicture(context, photograph, isWorthDrawing);
  const outlines = elements.slice(0, MAX_DRAWN).map(({ node, box }) => ({ box, label: view.refs.of(node) }));
  const document = await view.document();
  // Each size is drawn on by itself, so that labels are not shrunk.
  const drawOn = (image: string) =>
    ask(document, 'drawOutlines', { image, type: `image/${format}`, width: picture.width, outlines });
  const shown = await drawOn(picture.shown);
  picture.full = picture.full === picture.shown ? shown.base64 : (await drawOn(picture.full)).base64;
  picture.shown = shown.base64;
  const drawn = outlines.length - shown.unlabelled;
  const left = elements.length - drawn;
  picture.notes.push(`It shows ${counted(drawn, 'ref')}${left > 0 ? `; ${left} more found no room` : ''}.`);
}
