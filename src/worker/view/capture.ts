import { within } from '../../base/waiting.ts';
import { HIDDEN_BY_RULE, refusalToShow, requireShown } from '../guard/read-rules.ts';
import type { Gists, PageNode, Walk, WalkOptions } from '../walker/model.ts';
import {
  addressOf,
  ask,
  elementKey,
  orStale,
  type PageDocument,
  type PageElement,
  retryOnNavigation,
} from './documents.ts';
import type { Frames } from './frames.ts';
import { withProbing } from './probe.ts';
import type { Refs } from './refs.ts';
import { NOT_ANSWERING } from './unread-frames.ts';

/** A node that knows its document, with the nodes of a frame as that frame's children. */
export interface SeenNode extends PageNode {
  document: PageDocument;
  children?: SeenNode[];
}

export interface Capture {
  nodes: SeenNode[];
  top: PageDocument;
  contentType: string;
  /** Of the top document, as the walk gives them. */
  listSizes: Walk['listSizes'];
  sparse: boolean;
  /** Every document that was walked, with the tick of that walk. */
  ticks: Map<PageDocument, number>;
}

export interface CaptureOptions extends Omit<WalkOptions, 'root' | 'since' | 'skim' | 'shortlist'> {
  /** For a search: chooses the items of a vast document that are walked. */
  pick?(gists: Gists, document: PageDocument): number[];
  root?: PageElement;
  /** If true, no reply shows the result, so it has the documents that the rules hide too. */
  internal?: boolean;
  since?: Capture['ticks'];
}

/** A frame in another process can be stuck while the page around it is well. */
const FRAME_ANSWER_MS = 2500;
/** The least that a frame gets, however long it has been silent. */
const RETRY_ANSWER_MS = 250;
const silent = () => new Error('silent');

export function createCapturer(frames: Frames, refs: Refs) {
  /** For each frame element whose reading is overdue, when that reading began. */
  const silentSince = new Map<string, number>();

  /** A frame's time runs from its first unanswered reading, so that one that stays stuck does not hold up every call. */
  function inTime<T>(frame: PageElement, reading: Promise<T>, ms: number): Promise<T> {
    const key = elementKey(frame);
    const since = silentSince.get(key) ?? Date.now();
    const answer = reading.finally(() => silentSince.delete(key));
    return within(answer, Math.max(since + ms - Date.now(), RETRY_ANSWER_MS), () => {
      silentSince.set(key, since);
      return silent();
    });
  }

  function walkFully(document: PageDocument, options: WalkOptions, pick: CaptureOptions['pick']): Promise<Walk> {
    let shortlist: number[] | undefined;
    async function walkOnce(first: boolean): Promise<Walk> {
      const probeAgain = first && options.probeAgain;
      const walk = await ask(document, 'walk', { ...options, probeAgain, shortlist, skim: pick && !shortlist });
      if ('texts' in walk) {
        shortlist = pick?.(walk, document) ?? [];
        return walkOnce(first);
      }
      refs.forget(document, walk.collected);
      return walk;
    }
    return withProbing(document, walkOnce);
  }

  async function captureFrom(
    top: PageDocument,
    { root, since, pick, internal, ...options }: CaptureOptions,
  ): Promise<Capture> {
    if (!internal) await requireShown(addressOf(top));
    const capture: Capture = { nodes: [], top, contentType: '', listSizes: {}, sparse: false, ticks: new Map() };

    const walkOf = (document: PageDocument, rootId?: number) =>
      walkFully(document, { ...options, root: rootId, since: since?.get(document) }, pick);

    async function walkInside(frame: PageElement) {
      const inner = await frames.inside(frame);
      if (!inner) throw silent();
      if (!internal && (await refusalToShow(addressOf(inner)))) return HIDDEN_BY_RULE;
      return { inner, walk: await walkOf(inner) };
    }

    /** Only the frame's own walk is timed, so that a stuck frame within it does not hide it. */
    async function fill(frame: SeenNode): Promise<void> {
      const element = { document: frame.document, id: frame.id };
      const ms = options.extent === 'whole' ? FRAME_ANSWER_MS * 4 : FRAME_ANSWER_MS;
      const walked = await inTime(element, walkInside(element), ms).catch(() => NOT_ANSWERING);
      if (typeof walked === 'string') frame.states = [...(frame.states ?? []), walked];
      else frame.children = await read(walked.inner, walked.walk, frame);
    }

    async function read(document: PageDocument, walk: Walk, frame?: SeenNode): Promise<SeenNode[]> {
      capture.ticks.set(document, walk.tick);
      const { contentType, listSizes, sparse } = walk;
      if (!frame) Object.assign(capture, { contentType, listSizes, sparse });
      const innerFrames: SeenNode[] = [];
      const adopt = (node: PageNode): SeenNode => {
        const seen = Object.assign(node, { document }) as SeenNode;
        if (frame?.away) seen.away = true;
        if (frame?.unseen) seen.unseen = true;
        if (frame?.sampled) seen.sampled = true;
        if (frame?.blocked) seen.blocked = true;
        if (frame?.box && seen.box)
          seen.box = { ...seen.box, x: seen.box.x + frame.box.x, y: seen.box.y + frame.box.y };
        if (seen.role === 'iframe') innerFrames.push(seen);
        node.children?.forEach(adopt);
        return seen;
      };
      const nodes = walk.nodes.map(adopt);
      await Promise.all(innerFrames.map(fill));
      return nodes;
    }

    capture.nodes = await read(top, await walkOf(top, root?.id));
    return capture;
  }

  return (options: CaptureOptions = {}): Promise<Capture> =>
    options.root
      ? orStale(captureFrom(options.root.document, options))
      : retryOnNavigation(async () => captureFrom(await frames.main(), options));
}

export type Capturer = ReturnType<typeof createCapturer>;
