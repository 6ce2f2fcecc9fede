import { shorten } from '../../base/text.ts';
import { untilAborted, within, withTimeout } from '../../base/waiting.ts';
import { redactUrl } from '../logs/redaction.ts';
import type { SessionDeps } from '../session/feature.ts';
import type { Tab } from '../session/tab.ts';
import { type Loading, loadMap, MapProblem } from './load-map.ts';
import { type LoadedScript, loadedScripts, type Requester, requestersIn } from './loaded-scripts.ts';
import type { Offset } from './parse-map.ts';
import { innerTargets, sessionOn } from './script-sessions.ts';

/** A place in a script. Lines and columns count from 1, as in a stack trace. */
export interface Position {
  url: string;
  line: number;
  column: number;
  /** Of the function around it. */
  name?: string;
}

export interface MappedPositions {
  /** For each position that a map covers, the author's file and function. Page text: mask and fence it. */
  originals: Map<Position, Position>;
  /** For each position whose map could not be used, a sentence that says why. It names the script: page text too. */
  problems: Map<Position, string>;
}

const PAGE_ANSWER_MS = 3000;
const TOTAL_MS = 10_000;
const MAX_MAPS = 50;
const MAX_TOTAL_BYTES = 64 * 1024 ** 2;
const TOO_SLOW = 'did not arrive in time';

/** Positions in an inline script count from the start of its document, unless it has named itself. */
function offsetIn({ hasSourceURL, startLine, startColumn, endLine }: LoadedScript, position: Position) {
  const offset: Offset = { line: position.line - 1, column: position.column - 1 };
  if (!hasSourceURL) {
    if (offset.line > endLine) return undefined;
    offset.line -= startLine;
    if (offset.line === 0) offset.column -= startColumn;
  }
  return offset.line >= 0 && offset.column >= 0 ? offset : undefined;
}

/** Several scripts share an address if they are inline, or if one has been loaded again. */
function scriptsAt(scripts: LoadedScript[], position: Position): LoadedScript[] {
  const around = scripts
    .filter((script) => script.url === position.url && offsetIn(script, position))
    .sort((one, other) => other.startLine - one.startLine || other.startColumn - one.startColumn);
  const [last] = around;
  return around.filter(
    ({ startLine, startColumn }) => startLine === last?.startLine && startColumn === last.startColumn,
  );
}

/** A file on the script's own origin is named by its path, which is shorter and closer to the author's. */
function fileName(source: string, scriptUrl: string): string {
  const origin = `${URL.parse(scriptUrl)?.origin}/`;
  return source.startsWith(origin) ? source.slice(origin.length) : source;
}

async function findScripts(session: SessionDeps, tab: Tab, urls: Set<string>) {
  let silent = tab.dialog !== undefined;
  if (silent) return { scripts: [], silent };
  const requesters: Requester[] = [];

  async function listIn(targetId: string, workerUrl?: string): Promise<LoadedScript[]> {
    const target = await sessionOn(session.router, tab, targetId);
    if (workerUrl === undefined) requesters.push(...(await requestersIn(target)));
    const scripts = await loadedScripts(target, urls);
    // Chromium makes no request for a worker, so a document of the worker's own origin stands in.
    const workerOrigin = URL.parse(workerUrl ?? '')?.origin;
    const requesterOf = ({ executionContextAuxData: context }: LoadedScript) =>
      requesters.find(({ frameId, origin }) => (workerOrigin ? origin === workerOrigin : frameId === context?.frameId));
    return scripts.map((script) => ({ ...script, requester: requesterOf(script) }));
  }

  const briefly = (listing: Promise<LoadedScript[]>): Promise<LoadedScript[]> =>
    within(listing, PAGE_ANSWER_MS, () => new Error('No answer')).catch(() => {
      silent = true;
      return [];
    });

  const scripts = await briefly(listIn(tab.loading.mainFrameId));
  if (new Set(scripts.map(({ url }) => url)).size < urls.size) {
    const inner = await innerTargets(session, tab).catch(() => []);
    const listings = inner.map(({ targetId, type, url }) => listIn(targetId, type === 'worker' ? url : undefined));
    scripts.push(...(await Promise.all(listings.map(briefly))).flat());
  }
  return { scripts, silent };
}

/**
 * Looks positions up in the source maps of the scripts that the tab, its frames and its workers run now. Give the most
 * important first. Nothing is kept between calls, since a parsed map takes many times its size.
 */
export async function mapPositions(
  session: SessionDeps,
  tab: Tab,
  positions: readonly Position[],
  callSignal: AbortSignal,
): Promise<MappedPositions> {
  const mapped: MappedPositions = { originals: new Map(), problems: new Map() };
  if (positions.length === 0) return mapped;
  const signal = withTimeout(callSignal, TOTAL_MS);
  const loading: Loading = { host: session.host, signal, budget: { bytes: MAX_TOTAL_BYTES } };
  const { scripts, silent } = await findScripts(session, tab, new Set(positions.map(({ url }) => url)));

  function fail(position: Position, why: string): void {
    const url = session.host.masker.mask(redactUrl(position.url));
    mapped.problems.set(position, `The source map of ${shorten(fileName(url, url), 100)} ${why}.`);
  }

  const wanted = new Map<LoadedScript, Position[]>();
  for (const position of positions) {
    const [script, ...others] = scriptsAt(scripts, position);
    if (!script && silent)
      mapped.problems.set(position, 'Source maps were not read, because the page is not answering.');
    if (!script?.sourceMapURL) continue;
    if (others.some(({ hash }) => hash !== script.hash))
      fail(position, 'is unknown: several versions have run; reload');
    else if (wanted.has(script)) wanted.get(script)?.push(position);
    else if (wanted.size < MAX_MAPS) wanted.set(script, [position]);
    else fail(position, 'is past what one call reads');
  }

  async function lookUp(script: LoadedScript, inScript: Position[]): Promise<void> {
    const { json, base } = await untilAborted(loadMap(script, loading), signal);
    const { parseMap } = await import('./parse-map.ts');
    try {
      const map = parseMap(json, base, script.text);
      for (const position of inScript) {
        const offset = offsetIn(script, position);
        const found = offset && map.find(offset);
        if (!found) continue;
        const name = position.name && map.functionName(position.name, offset);
        const { source, line, column } = found;
        mapped.originals.set(position, { url: fileName(source, script.url), line, column, name });
      }
    } catch {
      throw new MapProblem('is not a valid one');
    }
  }

  await Promise.all(
    [...wanted].map(([script, inScript]) =>
      lookUp(script, inScript).catch((error) => {
        const why = error instanceof MapProblem ? error.message : signal.aborted ? TOO_SLOW : 'could not be fetched';
        for (const position of inScript) fail(position, why);
      }),
    ),
  );
  callSignal.throwIfAborted();
  return mapped;
}
