import { within } from '../../base/waiting.ts';
import { HIDDEN_BY_RULE, refusalToShow, requireShown } from '../guard/read-rules.ts';
import type { Gists, PageNode, Walk, WalkOptions } from '../walker/model.ts';
import { addressOf, ask, orStale, type PageDocument, type PageElement, retryOnNavigation } from './documents.ts';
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
const silent = () => new Error('silent');

export function createCapturer(frames: Frames, refs: Refs) {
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

    async function fill(frame: SeenNode): Promise<void> {
      const reading = frames.inside({ document: frame.document, id: frame.id }).then(async (inner) => {
        if (!inner) throw silent();
        if (internal || !(await refusalToShow(addressOf(inner)))) return read(inner, frame);
        frame.states = [...(frame.states ?? []), HIDDEN_BY_RULE];
        return undefined;
      });
      try {
        frame.children = await within(
          reading,
          options.extent === 'whole' ? FRAME_ANSWER_MS * 4 : FRAME_ANSWER_MS,
          silent,
        );
      } catch {
        frame.states = [...(frame.states ?? []), NOT_ANSWERING];
      }
    }

    async function read(document: PageDocument, frame?: SeenNode): Promise<SeenNode[]> {
      const walk = await walkFully(
        document,
        {
          ...options,
          root: frame ? undefined : root?.id,
          since: since?.get(document),
        },
        pick,
      );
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

    capture.nodes = await read(top);
    return capture;
  }

  return (options: CaptureOptions = {}): Promise<Capture> =>
    options.root
      ? orStale(captureFrom(options.root.document, options))
      : retryOnNavigation(async () => captureFrom(await frames.main(), options));
}

export type Capturer = ReturnType<typeof createCapturer>;
