import { shorten } from '../../base/text.ts';
import type { SessionDeps } from '../session/feature.ts';
import type { Tab } from '../session/tab.ts';
import { mapPositions, type Position } from '../source-maps/map-positions.ts';
import type { PageLog } from './page-log.ts';
import { redactUrl } from './redaction.ts';

interface Logged {
  level: string;
  text: string;
  source: string;
  position?: Position;
}

const MAX_POSITIONS = 1000;
const MAX_PROBLEMS = 3;
/** A line of V8's stack trace: `at url:1:2`, or `at name (url:1:2)`. */
const STACK_FRAME =
  /^( +at (?:async )?(?:new )?)(?:([^\s(]+)(?: \[as [^\]\n]+\])? \((\S+):(\d+):(\d+)\)|(\S+):(\d+):(\d+)(?!\S))/gm;

/** Messages that a read has dealt with. They cost no second download, and stay mapped when their page is left. */
const settled = new WeakMap<Logged, Pick<Logged, 'text' | 'source'>>();

function positionOf([, , name, ...rest]: (string | undefined)[]): Position {
  const [url = '', line, column] = name === undefined ? rest.slice(3) : rest;
  return { url, line: Number(line), column: Number(column), name };
}

const positionsIn = ({ text, position }: Logged) => [
  ...Array.from(text.matchAll(STACK_FRAME), positionOf),
  ...(position ? [position] : []),
];

const keyOf = ({ url, line, column, name }: Position) => `${url}:${line}:${column}:${name}`;

/** The messages with their stack traces and places as the author's files have them, and why some could not be. */
export async function withOriginalSources<Message extends Logged>(
  session: SessionDeps,
  tab: Tab,
  messages: Message[],
  log: PageLog<Message>,
  signal: AbortSignal,
): Promise<{ mapped: Message[]; problems: string[] }> {
  // A script of an earlier page may have had the same address and other code.
  const ofThisPage = new Set(log.list(false).entries.map(([, message]) => message));
  const fresh = messages.filter((message) => ofThisPage.has(message) && !settled.has(message)).reverse();
  const errorsFirst = fresh.sort((one, other) => Number(other.level === 'error') - Number(one.level === 'error'));
  const asked = new Map<string, Position>();
  const included: Message[] = [];
  for (const message of errorsFirst) {
    if (asked.size >= MAX_POSITIONS) break;
    included.push(message);
    for (const position of positionsIn(message)) asked.set(keyOf(position), position);
  }
  const { originals, problems } = await mapPositions(session, tab, [...asked.values()], signal);

  const sameAs = (position: Position) => asked.get(keyOf(position)) ?? position;
  const shown = (text: string) => shorten(session.host.masker.mask(redactUrl(text)).replace(/\s+/g, ' '), 200);

  function rewrite({ text, source, position }: Message) {
    const loggedAt = position && originals.get(sameAs(position));
    return {
      source: loggedAt ? ` @ ${shown(loggedAt.url)}:${loggedAt.line}` : source,
      text: text.replace(STACK_FRAME, (frame: string, start: string, ...groups: string[]) => {
        const original = originals.get(sameAs(positionOf([frame, start, ...groups])));
        if (!original) return frame;
        const place = `${shown(original.url)}:${original.line}:${original.column}`;
        return start + (original.name ? `${shown(original.name)} (${place})` : place);
      }),
    };
  }

  const rewritten = new Map(included.map((message) => [message, rewrite(message)]));
  for (const [message, parts] of rewritten) {
    if (!positionsIn(message).some((position) => problems.has(sameAs(position)))) settled.set(message, parts);
  }
  const reasons = [...new Set(problems.values())].slice(0, MAX_PROBLEMS);
  if (included.length < fresh.length) reasons.push('Not all messages went through source maps; read again for more.');
  return {
    mapped: messages.map((message) => ({ ...message, ...(rewritten.get(message) ?? settled.get(message)) })),
    problems: reasons.map((reason) => `(${reason})`),
  };
}
