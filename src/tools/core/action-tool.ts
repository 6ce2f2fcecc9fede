import { z } from 'zod';
import type { Toolset } from '../../protocol/access.ts';
import type { ActionResult } from '../../protocol/commands/actions.ts';
import { defineBrowserTool } from '../browser-tool.ts';
import type { Effect, ToolContext } from '../tool.ts';
import { pageLine } from './page-lines.ts';

export const targetSchema = z.string().min(1).max(2000);

/** `element` is Playwright MCP's description of a target, which is accepted and not needed. */
export const elementSchema = z.string().optional();
export const targetShape = { target: targetSchema, element: elementSchema };
export const optionalTargetShape = { target: targetSchema.optional(), element: elementSchema };
export const TARGET_ALIASES = { unlistedArguments: ['element'], olderArguments: { ref: 'target' } };

export const snapshotShape = { snapshot: z.boolean().optional() };

/** The lines of an outcome, with `middle` between the news and the page's state. */
export function actionText(outcome: ActionResult, middle = ''): string {
  const { done, moved, status = 0, notices, pending, changes } = outcome;
  const lines = [
    done,
    moved && pageLine(outcome),
    status >= 400 && `The site answered with HTTP status ${status}.`,
    ...notices,
    pending.length > 0 && `Still pending: ${pending.join('; ')}. Use browser_wait_for if the result is missing.`,
    middle,
    changes,
  ].filter(Boolean);
  if (changes === '' && !middle && lines.length <= 1 && !moved) lines.push('Nothing else changed on the page.');
  return lines.join('\n') || pageLine(outcome);
}

interface ActionTool<Shape extends z.ZodRawShape> {
  name: string;
  description: string;
  toolset?: Toolset;
  effect?: Effect;
  input: Shape;
  unlistedArguments?: readonly string[];
  olderArguments?: Readonly<Record<string, string>>;
  journalled?: readonly string[];
  /** For the journal, until the worker has found the target. */
  sentence: string;
  act(args: z.output<z.ZodObject<Shape>> & { snapshot?: boolean }, context: ToolContext): Promise<ActionResult>;
}

/** A tool that is one worker action, and answers with its outcome. */
export function defineActionTool<Shape extends z.ZodRawShape>(tool: ActionTool<Shape>) {
  const { toolset = 'core', effect = 'act', input, unlistedArguments = [], sentence, act, ...rest } = tool;
  return defineBrowserTool({
    ...rest,
    toolsets: [toolset],
    effect,
    input: { ...input, ...snapshotShape },
    unlistedArguments: [...unlistedArguments, 'snapshot'],
    intent: () => ({ sentence }),
    run: async (args, context) => ({ text: actionText(await act(args as Parameters<typeof act>[0], context)) }),
  });
}
