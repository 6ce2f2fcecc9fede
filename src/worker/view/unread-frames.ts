// A frame that could not be read is not an empty frame, and no reply may treat it as one.
import { HIDDEN_BY_RULE } from '../guard/read-rules.ts';
import type { PageNode } from '../walker/model.ts';

export const NOT_ANSWERING = 'not answering';

/** Why the content of a frame is missing from its capture, if it is. */
export const whyUnread = ({ role, states }: PageNode) =>
  role === 'iframe' ? states?.find((state) => state === HIDDEN_BY_RULE || state === NOT_ANSWERING) : undefined;

const reasonsIn = (nodes: PageNode[]): string[] =>
  nodes.flatMap((node) => whyUnread(node) ?? reasonsIn(node.children ?? []));

export function noteOnUnreadFrames(nodes: PageNode[]): string | undefined {
  const reasons = [...new Set(reasonsIn(nodes))];
  return reasons.length > 0 ? `Frames that are ${reasons.join(' or ')} were not searched.` : undefined;
}
