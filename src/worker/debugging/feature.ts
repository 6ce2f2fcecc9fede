import { auditAccessibility, compareScreenshot, takeHeapSnapshot } from '../../protocol/commands/debugging.ts';
import { beginAction } from '../actions/action-context.ts';
import type { Feature } from '../session/feature.ts';
import { readOptions } from '../session/tab-command.ts';
import { watchSecretTyping } from './secret-typing.ts';

/** The code behind each command is loaded on its first use. */
export const debugging: Feature = (session) => {
  const { onTab } = session;
  const typedSecrets = watchSecretTyping(session.views);

  return [
    onTab(auditAccessibility, readOptions('Audit accessibility', 'browser_snapshot'), async (params, on) =>
      (await import('./audit.ts')).audit(beginAction(session, on), params),
    ),

    onTab(takeHeapSnapshot, readOptions('Take a heap snapshot'), async (_, on) =>
      (await import('./heap-snapshot.ts')).snapshotHeap(beginAction(session, on), typedSecrets),
    ),

    // It is authorized as the screenshot that it takes.
    onTab(compareScreenshot, { use: 'read' }, async (params, on) =>
      (await import('./compare-screenshot.ts')).compare(beginAction(session, on), params),
    ),
  ];
};
