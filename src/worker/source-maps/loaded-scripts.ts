import type { ScriptSession } from './script-sessions.ts';

/** As `Debugger.scriptParsed` has it. Lines and columns count from 0. */
interface ParsedScript {
  scriptId: string;
  url: string;
  /** The address that it really came from, which `//# sourceURL` cannot change. */
  embedderName?: string;
  hasSourceURL?: boolean;
  /** From its comment or its `SourceMap` header. */
  sourceMapURL?: string;
  hash: string;
  length?: number;
  startLine: number;
  startColumn: number;
  endLine: number;
  executionContextAuxData?: { frameId?: string; isDefault?: boolean };
}

/** A document on whose behalf Chromium can make a request. */
export interface Requester {
  session: ScriptSession;
  frameId: string;
  loaderId: string;
  origin: string;
}

interface FrameTree {
  frame: { id: string; loaderId: string; securityOrigin: string };
  childFrames?: FrameTree[];
}

export interface LoadedScript extends ParsedScript {
  requester?: Requester;
  /** The text that runs. Only for a script with a map, and not for a huge one. */
  text?: string;
}

const MAX_TEXT_LENGTH = 20 * 1024 ** 2;

const lastListings = new WeakMap<ScriptSession, Promise<unknown>>();

/** The documents of a page's or frame's session, outermost first. */
export async function requestersIn(session: ScriptSession): Promise<Requester[]> {
  const flatten = ({ frame, childFrames = [] }: FrameTree): Requester[] => [
    { session, frameId: frame.id, loaderId: frame.loaderId, origin: frame.securityOrigin },
    ...childFrames.flatMap(flatten),
  ];
  return flatten((await session.send<{ frameTree: FrameTree }>('Page.getFrameTree')).frameTree);
}

async function list(session: ScriptSession, urls: ReadonlySet<string>): Promise<LoadedScript[]> {
  const scripts: LoadedScript[] = [];
  const stopListening = session.on<ParsedScript>('Debugger.scriptParsed', (script) => {
    if (urls.has(script.url) && script.executionContextAuxData?.isDefault !== false) scripts.push(script);
  });
  try {
    // A `debugger` statement must not stop the page.
    const enabling = [session.send('Debugger.enable'), session.send('Debugger.setSkipAllPauses', { skip: true })];
    await Promise.all(enabling).finally(stopListening);
    let room = MAX_TEXT_LENGTH;
    for (const script of scripts) {
      const { scriptId, sourceMapURL, length = 0 } = script;
      if (!sourceMapURL || length > room) continue;
      room -= length;
      const source = await session.send<{ scriptSource: string }>('Debugger.getScriptSource', { scriptId });
      script.text = source.scriptSource;
    }
    return scripts;
  } finally {
    session.send('Debugger.disable').catch(() => {});
  }
}

/**
 * The scripts with these addresses that V8 still holds. The debugger is on only meanwhile. Asking V8, and not the
 * network, covers inline scripts and `eval` too, and means that an address which a page merely logs is never fetched.
 */
export function loadedScripts(session: ScriptSession, urls: ReadonlySet<string>): Promise<LoadedScript[]> {
  // V8 lists its scripts only when the debugger goes from off to on, so two listings cannot overlap.
  const listing = (lastListings.get(session) ?? Promise.resolve()).then(() => list(session, urls));
  lastListings.set(
    session,
    listing.then(
      () => {},
      () => {},
    ),
  );
  return listing;
}
