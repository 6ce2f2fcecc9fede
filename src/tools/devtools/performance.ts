import { z } from 'zod';
import { counted } from '../../base/counted.ts';
import { WheelhouseError } from '../../base/errors.ts';
import { newId } from '../../base/ids.ts';
import { shorten } from '../../base/text.ts';
import { estimateTokens } from '../../base/tokens.ts';
import { toAddress } from '../../protocol/address.ts';
import type { Staged } from '../../protocol/commands/files.ts';
import * as commands from '../../protocol/commands/performance.ts';
import { stepSchema, toolOfStep } from '../core/batch.ts';
import {
  describeSaved,
  FILE_SERVICES,
  type FileContext,
  saveFile,
  timestampedName,
  trustedBrowser,
} from '../files/save-file.ts';
import { TAB_ARGUMENTS, urlSchema } from '../page-arguments.ts';
import { defineTool, type ToolContext, type ToolResult } from '../tool.ts';
import { describeReport } from './performance-report.ts';
import { newsOf } from './step-news.ts';

const MAX_STEPS = 10;
/** A tenth under the 600 that the manual states, since the estimate runs low on names such as a bundler's hashes. */
const REPLY_TOKENS = 540;
const OTHER_TAB_TOOLS = ['browser_tabs', 'manage_tab'];

interface Step {
  tool: string;
  arguments?: Record<string, unknown>;
}

type Present = z.output<typeof commands.startInPage.result>;

const CAVEATS = {
  busy: 'The page was still busy when the recording ended.',
  cut: 'The trace reached its size limit, so the figures cover only its start.',
  shared: "Another tab runs in this page's process. Its work counts as other work; close it for exact figures.",
};

/** Checked before anything is done. */
function actionOf(step: Step, context: ToolContext): Step {
  const { name, canKeepChanges } = toolOfStep(step.tool, context);
  const { tab_id, browser_id } = step.arguments ?? {};
  if (canKeepChanges && !OTHER_TAB_TOOLS.includes(name) && !tab_id && !browser_id) return { ...step, tool: name };
  const message = `${JSON.stringify(step.tool)} is not an action in the measured tab; nothing was done.`;
  throw new WheelhouseError('invalid_argument', message, {
    next: 'Use tools such as browser_click, browser_type and browser_wait_for. Give `tab_id` and `browser_id` beside `steps`.',
  });
}

function notReloaded(why: string): WheelhouseError {
  return new WheelhouseError('failed_precondition', `${why} Nothing was done.`, {
    next: 'Give the `url` to open, or `steps` to run.',
  });
}

/** Opening an address that differs from the present one only after its `#` loads nothing, so that takes a reload. */
function loadSteps(url: string | undefined, present: Present, { mayCall }: ToolContext): Step[] {
  const open = { tool: 'browser_navigate', arguments: { url: url ?? present.url } };
  const reload = { tool: 'manage_tab', arguments: { action: 'refresh' } };
  if (url !== undefined && !(url.includes('#') && url.split('#')[0] === present.url.split('#')[0])) return [open];
  if (present.url === 'about:blank') throw notReloaded('The tab shows no page to reload.');
  if (present.isFormAnswer) throw notReloaded('This page is the answer to a form, which a reload would send again.');
  if (!mayCall(reload.tool)) return [open];
  return url === undefined ? [reload] : [open, reload];
}

/** The caller must not repeat what has been done. */
function after(done: Step[], error: unknown): unknown {
  if (!(error instanceof WheelhouseError)) return error;
  const { code, message, next, details, cause } = error;
  if (done.length === 0) return error;
  const names = done.map(({ tool }) => tool).join(', ');
  return new WheelhouseError(code, `${message}\nNothing was measured. Already done: ${names}.`, {
    next: `${next ?? ''} To go on from here, leave out \`url\` and the steps that are done.`.trim(),
    details,
    cause,
  });
}

/** The figures are worth having when the store is full too. */
async function saveTrace(context: FileContext, filename: string, trace: Staged) {
  try {
    const { file } = await saveFile(context, filename, trace);
    return { file, line: `Trace for Chrome's DevTools, in browser_files: ${describeSaved(file)}` };
  } catch (error) {
    if (!(error instanceof WheelhouseError) || context.signal.aborted) throw error;
    return { line: `The trace was not saved: ${error.message}` };
  }
}

export const measurePerformance = defineTool({
  name: 'browser_performance',
  description:
    'Find why a page is slow. Measures opening `url`, running `steps`, or both; with neither, a reload. Gives LCP, CLS, the slowest interaction, render-blocking requests and long tasks with their causes, and saves the trace.',
  input: {
    url: urlSchema.optional(),
    steps: z.array(stepSchema).min(1).max(MAX_STEPS).optional().describe('Actions, as in browser_batch'),
    cache: z.boolean().optional().describe('Use the HTTP cache. By default a load does not, and steps alone do'),
    filename: z.string().min(1).max(200).optional().describe('Of the trace. Compressed if it ends in .gz'),
    ...TAB_ARGUMENTS,
  },
  access: { effect: 'act', services: FILE_SERVICES },
  // Each step is a call of its own, which policy judges as it would that step alone.
  policy: { checks: 'arguments', intent: () => ({ sentence: 'Measure performance' }), passive: true },
  audit: { arguments: ['cache', 'filename'] },
  async run({ url: given, steps = [], cache, filename = timestampedName('trace', 'json.gz'), ...tab }, context) {
    const { send } = context;
    const url = given === undefined ? undefined : toAddress(given);
    const actions = steps.map((step) => actionOf(step, context));
    const loads = url !== undefined || actions.length === 0;
    const opens = url !== undefined || actions[0]?.tool === 'browser_navigate';
    const browser = await trustedBrowser(context);
    const id = newId('trace');
    const done: Step[] = [];
    const results: ToolResult[] = [];

    async function perform(some: Step[]): Promise<boolean> {
      for (const step of some) {
        const result = await context.invoke(step.tool, { ...step.arguments, ...tab, snapshot: false });
        if (result.failed) throw new WheelhouseError('failed_precondition', 'text' in result ? result.text : step.tool);
        done.push(step);
        results.push(result);
      }
      return some.length === 0 || (await send(commands.awaitQuiet, { id })).quiet;
    }

    try {
      const start = opens ? commands.startBeforeOpening : commands.startInPage;
      const present = await send(start, { id, useCache: cache ?? !loads });
      const quiet = [await perform(loads ? loadSteps(url, present, context) : []), await perform(actions)];
      const { report, cut, trace, ...page } = await send(commands.finishRecording, {
        id,
        compress: filename.endsWith('.gz'),
      });
      const { file, line } = await saveTrace(context, filename, trace);
      const what = [loads && 'the load', actions.length > 0 && counted(actions.length, 'step')].filter(Boolean);
      const before = [`Measured ${what.join(' and ')} on ${shorten(page.url, 80)}`, ...newsOf(results)];
      const caveats = [
        quiet.includes(false) && CAVEATS.busy,
        cut && CAVEATS.cut,
        report.sharedProcess && CAVEATS.shared,
      ];
      const closing = [...caveats.filter(Boolean), line];
      const figures = describeReport(
        report,
        page.url,
        REPLY_TOKENS - estimateTokens([...before, ...closing].join('\n')),
      );
      return { text: [...before, figures, ...closing].join('\n'), data: { ...page, ...report, cut, file } };
    } catch (error) {
      // Not by `send`, which a cancelled call can no longer use. If this is lost too, the deadline ends the recording.
      const discarding = context.services.browsers.send(browser.id, commands.discardRecording, { id }, { wake: false });
      await discarding.catch(() => {});
      throw after(done, error);
    }
  },
});
