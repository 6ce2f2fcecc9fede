import type { Page } from 'playwright-core';
import { counted } from '../../base/counted.ts';
import { shorten } from '../../base/text.ts';
import { CONSOLE_LEVELS, readConsole } from '../../protocol/commands/logs.ts';
import type { WorkerHost } from '../call.ts';
import { DROPPED_PREFIX } from '../cdp/console-gate.ts';
import { onlyShown } from '../guard/read-rules.ts';
import { SIGNAL_PREFIX } from '../prompts/hook-signals.ts';
import { onEachContext } from '../session/each-context.ts';
import type { Feature } from '../session/feature.ts';
import { sendersOfMessage } from '../session/senders.ts';
import { readOptions } from '../session/tab-command.ts';
import type { Position } from '../source-maps/map-positions.ts';
import { droppedNote, excerptOf, hiddenNote } from './excerpt.ts';
import { withOriginalSources } from './original-sources.ts';
import { logPerPage, type PageLog } from './page-log.ts';
import { redactUrl } from './redaction.ts';

type Level = (typeof CONSOLE_LEVELS)[number];

interface Message {
  level: Level;
  text: string;
  source: string;
  /** Where a script logged it. */
  position?: Position;
  senders: string[];
}

const KEPT_CHARACTERS = 4000;
const LEVELS: Record<string, Level> = {
  error: 'error',
  assert: 'error',
  warning: 'warning',
  debug: 'debug',
  verbose: 'debug',
  trace: 'debug',
  clear: 'debug',
  endGroup: 'debug',
};

/** A run of the same line becomes one, with a count. */
function folded(lines: string[]): string[] {
  const runs: { line: string; count: number }[] = [];
  for (const line of lines) {
    const last = runs.at(-1);
    if (last?.line === line) last.count += 1;
    else runs.push({ line, count: 1 });
  }
  return runs.map(({ line, count }) => (count > 1 ? `${line} (${count} times)` : line));
}

const logs = new WeakMap<WorkerHost, (page: Page) => PageLog<Message>>();

function consoleLogOf(host: WorkerHost, page: Page): PageLog<Message> {
  const logOf = logs.get(host) ?? logPerPage<Message>(host.spec.limits.logEntries);
  logs.set(host, logOf);
  return logOf(page);
}

/** The messages that the current call may show. */
export async function listMessages(host: WorkerHost, page: Page, all: boolean) {
  const { entries, dropped } = consoleLogOf(host, page).list(all);
  const kept = entries.map(([, message]) => message);
  const messages = await onlyShown(kept, ({ senders }) => senders, 'browser_console_messages');
  const shown = new Set(messages);
  return { messages, dropped, hidden: kept.filter((message) => !shown.has(message)) };
}

export const consoleLog: Feature = (session) => {
  const { host, router, tabs, views, onTab } = session;
  const logOf = (page: Page) => consoleLogOf(host, page);

  function record(page: Page | null, script: string, { text, ...rest }: Omit<Message, 'senders'>): void {
    if (!page || host.takeover.mode === 'private') return;
    if (text.startsWith(DROPPED_PREFIX)) return void logOf(page).skip(Number(text.slice(DROPPED_PREFIX.length)));
    // Masked before it is cut, so that no half of a secret is left; copied, so that the whole text can be freed.
    const kept = shorten(
      host.masker.mask(text.slice(0, 2 * KEPT_CHARACTERS), views.addressesIn(page)),
      KEPT_CHARACTERS,
    );
    logOf(page).add({ ...rest, text: Buffer.from(kept).toString(), senders: sendersOfMessage(page, script) });
  }

  onEachContext(tabs, (context) => {
    context.on('console', (message) => {
      const { url, lineNumber, columnNumber } = message.location();
      const source = url && ` @ ${shorten(host.masker.mask(redactUrl(url), []), 200)}:${lineNumber + 1}`;
      const text = message.text();
      // The browser's own messages, such as that of a failed request, have no arguments.
      const isScripts = url !== '' && url.length < KEPT_CHARACTERS && message.args().length > 0;
      const position = isScripts ? { url, line: lineNumber + 1, column: columnNumber + 1 } : undefined;
      const level = LEVELS[message.type()] ?? 'info';
      if (!text.startsWith(SIGNAL_PREFIX)) record(message.page(), url, { level, text, source, position });
      // Otherwise each logged object stays alive, here and in the page, until the next navigation.
      for (const argument of message.args()) argument.dispose().catch(() => {});
    });
    context.on('weberror', (thrown) => {
      const { stack, message } = thrown.error();
      record(thrown.page(), thrown.location().url, {
        level: 'error',
        text: `Uncaught ${stack || message}`,
        source: '',
      });
    });
  });
  tabs.onOpened(({ cdp, page }) => {
    cdp.on('Page.frameNavigated', ({ frame }) => frame.parentId || logOf(page).markDocument());
  });

  return [
    onTab(
      readConsole,
      { ...readOptions('Read the console', 'browser_console_messages'), immediate: true },
      async ({ level, all, toFile }, { tab, signal }) => {
        await router.releaseConsole();
        const { messages, dropped, hidden } = await listMessages(host, tab.page, all);
        const shown = messages.filter((each) => CONSOLE_LEVELS.indexOf(each.level) <= CONSOLE_LEVELS.indexOf(level));
        const count = (of: Level) => counted(messages.filter((each) => each.level === of).length, of);
        const summary = [
          `${counted(messages.length, 'console message')}${all ? '' : ' since the page loaded'}`,
          messages.length > 0 ? ` (${count('error')}, ${count('warning')}).` : '.',
          shown.length < messages.length ? ` ${messages.length - shown.length} below ${level} not shown.` : '',
          droppedNote(dropped),
          hiddenNote(hidden.length),
        ].join('');
        const { mapped, problems } = await withOriginalSources(session, tab, shown, logOf(tab.page), signal);
        const lines = mapped.map((each) => host.masker.mask(`[${each.level}] ${each.text}${each.source}`));
        return excerptOf(host, summary, [...folded(lines), ...problems], toFile);
      },
    ),
  ];
};
