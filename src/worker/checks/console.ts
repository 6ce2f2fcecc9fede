import type { z } from 'zod';
import { counted } from '../../base/counted.ts';
import { shorten } from '../../base/text.ts';
import { fence } from '../../base/untrusted.ts';
import type { checkConsole } from '../../protocol/commands/checks.ts';
import type { ActionContext } from '../actions/action-context.ts';
import { listMessages } from '../logs/console-log.ts';
import { checkFailed, type Pass } from './expect.ts';

const MAX_LISTED = 10;
/** The browser asks for this by itself, so a page without one has done nothing wrong. */
const MISSING_ICON = /\/favicon\.ico:\d+$/;

export async function expectQuietConsole(
  { session, tab }: ActionContext,
  { level, ignore }: z.output<typeof checkConsole.params>,
): Promise<Pass> {
  await session.router.releaseConsole();
  const { messages, dropped, hidden } = await listMessages(session.host, tab.page, false);
  const isSevere = (message: { level: string }) => message.level === 'error' || message.level === level;
  const problems = messages
    .filter(isSevere)
    .filter(({ text, source }) => !MISSING_ICON.test(source) && !ignore.some((part) => text.includes(part)));
  if (problems.length > 0) {
    const lines = problems
      .slice(0, MAX_LISTED)
      .map(({ level, text, source }) => `[${level}] ${shorten(session.host.masker.mask(text), 300)}${source}`);
    throw checkFailed(`the console has ${counted(problems.length, 'problem')}.`, fence(lines.join('\n')));
  }
  // Matching these against `ignore` would tell what they say.
  const untold = hidden.filter((message) => isSevere(message) && !MISSING_ICON.test(message.source));
  if (untold.length > 0) throw checkFailed(`the console has ${counted(untold.length, 'problem')} that a rule hides.`);
  if (dropped > 0) {
    throw checkFailed(`${counted(dropped, 'older message')} of this page are no longer kept (limits.log_entries).`);
  }
  return {
    message: `The console has no ${level === 'error' ? 'errors' : 'errors or warnings'}.`,
    step: { action: 'verify_console', options: { level, ...(ignore.length > 0 && { ignore }) } },
  };
}
