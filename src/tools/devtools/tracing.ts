import { counted } from '../../base/counted.ts';
import * as commands from '../../protocol/commands/tracing.ts';
import { FILE_SERVICES, saveFile, timestampedName, trustedBrowser } from '../files/save-file.ts';
import { TAB_ARGUMENTS } from '../page-arguments.ts';
import { defineTool } from '../tool.ts';

const ENDINGS: Record<commands.TraceEnding, string> = {
  stopped: '',
  size: 'It ended early, at the most that a trace may hold.',
  time: `It ended after ${commands.TRACE_LIMITS.minutes} minutes, the longest that a trace may be.`,
  disk: "It ended early: the browser's disk could not be written.",
};

export const startTracing = defineTool({
  name: 'browser_start_tracing',
  description: 'Record a Playwright trace of your calls, with DOM snapshots, pictures, network and console.',
  input: TAB_ARGUMENTS,
  access: { effect: 'act', services: ['browsers'] },
  policy: { checks: 'arguments', intent: () => ({ sentence: 'Start a trace' }) },
  audit: { arguments: [] },
  async run(_args, context) {
    await trustedBrowser(context);
    await context.send(commands.startTracing, {});
    return { text: 'Recording a trace until browser_stop_tracing.' };
  },
});

export const stopTracing = defineTool({
  name: 'browser_stop_tracing',
  description: "Stop the trace and save it as a file for Playwright's trace viewer.",
  input: TAB_ARGUMENTS,
  access: { effect: 'act', services: FILE_SERVICES },
  policy: { checks: 'arguments', intent: () => ({ sentence: 'Stop the trace' }) },
  audit: { arguments: [] },
  async run(_args, context) {
    await trustedBrowser(context);
    const { stagedId, ...trace } = await context.send(commands.stopTracing, {});
    const { file, line } = await saveFile(context, timestampedName('trace', 'zip'), { stagedId });
    await context.send(commands.discardTrace, {});
    const sentences = [
      `${counted(trace.actions, 'call')}, ${counted(trace.requests, 'request')}, ${counted(trace.messages, 'console message')}.`,
      ENDINGS[trace.ending],
      trace.dropped && 'There were more requests or messages than it takes.',
      trace.withheld && 'What policy does not let you read is left out.',
      line,
      'Open it with `npx playwright show-trace FILE`.',
    ];
    return { text: sentences.filter(Boolean).join(' '), data: { ...trace, file } };
  },
});
