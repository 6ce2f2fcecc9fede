import { z } from 'zod';
import { WheelhouseError } from '../../base/errors.ts';
import { FIELD_TYPES } from '../../protocol/commands/actions.ts';
import * as commands from '../../protocol/commands/checks.ts';
import { TAB_ARGUMENTS, targetSchema } from '../page-arguments.ts';
import { pageData } from '../page-reply.ts';
import { defineTool, type ToolContext, type ToolResult } from '../tool.ts';

const words = z.string().trim().min(1).max(500);
const role = z.string().trim().toLowerCase().min(1).max(40);

const check = ({ sentence }: { sentence: string }, journalled: string[] = []) =>
  ({
    access: { effect: 'read' },
    policy: { checks: 'target', intent: () => ({ sentence }) },
    audit: { arguments: journalled },
  }) as const;

function passed({ addStep }: ToolContext, { message, step, ...facts }: commands.PassedCheck): ToolResult {
  addStep(step);
  return { text: [message, ...facts.notices].join('\n'), data: { message, ...pageData(facts) } };
}

const verifyElement = defineTool({
  name: 'browser_verify_element_visible',
  description: 'Check that the page shows an element of this role whose name contains `accessibleName`.',
  input: { role, accessibleName: z.string().trim().max(500), ...TAB_ARGUMENTS },
  ...check(commands.checkElement, ['role']),
  run: async ({ role, accessibleName: name }, context) =>
    passed(context, await context.send(commands.checkElement, { role, name })),
});

const verifyText = defineTool({
  name: 'browser_verify_text_visible',
  description: 'Check that the page shows this text, in any letter case.',
  input: { text: words, ...TAB_ARGUMENTS },
  ...check(commands.checkText),
  run: async ({ text }, context) => passed(context, await context.send(commands.checkText, { text })),
});

const verifyList = defineTool({
  name: 'browser_verify_list_visible',
  description: 'Check that the list `target` shows each of `items`, in any order.',
  input: { target: targetSchema, items: z.array(words).max(200), ...TAB_ARGUMENTS },
  ...check(commands.checkList, ['target']),
  run: async ({ target, items }, context) => passed(context, await context.send(commands.checkList, { target, items })),
});

const verifyValue = defineTool({
  name: 'browser_verify_value',
  description: "Check a field's value: its text, the chosen option, or true or false for a checkbox or radio button.",
  input: {
    target: targetSchema,
    value: z.string().max(100_000),
    type: z.enum(FIELD_TYPES).optional().describe('Not needed: the field itself tells'),
    ...TAB_ARGUMENTS,
  },
  ...check(commands.checkValue, ['target']),
  run: async ({ target, value }, context) =>
    passed(context, await context.send(commands.checkValue, { target, value })),
});

const verifyUrl = defineTool({
  name: 'browser_verify_url',
  description: "Check the tab's address. A query or fragment counts only if `url` has one.",
  input: {
    url: z.string().trim().min(1).max(4000).describe('A whole address, or a path such as /orders/*; * is any text'),
    ...TAB_ARGUMENTS,
  },
  ...check(commands.checkUrl),
  run: async ({ url }, context) => passed(context, await context.send(commands.checkUrl, { pattern: url })),
});

const verifyCount = defineTool({
  name: 'browser_verify_count',
  description: 'Check how many visible elements have `role`, or match `selector`. 0 checks that there is none.',
  input: {
    count: z.number().int().min(0),
    role: role.optional(),
    selector: words.optional().describe('CSS, in place of role'),
    text: words.optional().describe('Count only those that contain it'),
    target: targetSchema.optional().describe('Count only inside this element'),
    ...TAB_ARGUMENTS,
  },
  ...check(commands.checkCount, ['count', 'role', 'target']),
  async run({ count, role, selector, text, target }, context) {
    if ((role === undefined) === (selector === undefined)) {
      throw new WheelhouseError('invalid_argument', 'Give either `role` or `selector`.', {
        next: 'For example {"role": "listitem", "count": 3}, or {"selector": ".card", "count": 3}.',
      });
    }
    return passed(context, await context.send(commands.checkCount, { count, role, selector, text, target }));
  },
});

const verifyConsole = defineTool({
  name: 'browser_verify_console',
  description: 'Check that the page has logged no error, and thrown none, since it loaded.',
  input: {
    level: z.enum(['error', 'warning']).default('error').describe('With warning, warnings fail the check too'),
    ignore: z.array(words).max(50).optional().describe('Messages that contain one of these texts do not count'),
    ...TAB_ARGUMENTS,
  },
  ...check(commands.checkConsole, ['level']),
  run: async ({ level, ignore = [] }, context) =>
    passed(context, await context.send(commands.checkConsole, { level, ignore })),
});

export const verifyTools = [verifyElement, verifyText, verifyList, verifyValue, verifyUrl, verifyCount, verifyConsole];
