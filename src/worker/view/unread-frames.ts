// A frame that could not be read is not an empty frame, and no reply may treat it as one.
import { within } from '../../base/waiting.ts';
import { HIDDEN_BY_RULE } from '../guard/read-rules.ts';
import type { PageNode } from '../walker/model.ts';
import { documentLeft } from './documents.ts';

export const NOT_ANSWERING = 'not answering';
const FRAME_ANSWER_MS = 2000;

/** Why the content of a frame is missing from its capture, if it is. */
export const whyUnread = ({ role, states }: PageNode) =>
  role === 'iframe' ? states?.find((state) => state === HIDDEN_BY_RULE || state === NOT_ANSWERING) : undefined;

const reasonsIn = (nodes: PageNode[]): string[] =>
  nodes.flatMap((node) => whyUnread(node) ?? reasonsIn(node.children ?? []));

const noteFor = (reasons: string[]) =>
  reasons.length > 0 ? `Frames that are ${[...new Set(reasons)].join(' or ')} were not searched.` : undefined;

export const noteOnUnreadFrames = (nodes: PageNode[]) => noteFor(reasonsIn(nodes));

export type FrameSearch = ReturnType<typeof beginFrameSearch>;

/** One search through frames, which remembers those that it had to leave out. `nodes` is the capture that listed them. */
export function beginFrameSearch(nodes: PageNode[] = []) {
  const reasons = reasonsIn(nodes);
  return {
    /** What a frame finds, or nothing if it fails to say so in time. */
    answer: <T>(work: Promise<T>): Promise<T | never[]> =>
      within(work, FRAME_ANSWER_MS, documentLeft).catch(() => {
        reasons.push(NOT_ANSWERING);
        return [];
      }),
    note: () => noteFor(reasons),
  };
}

export const withNote = (message: string, note: string | undefined) => (note ? `${message} ${note}` : message);
