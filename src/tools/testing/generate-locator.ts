import { fence } from '../../base/untrusted.ts';
import * as commands from '../../protocol/commands/checks.ts';
import { TAB_ARGUMENTS, targetSchema } from '../page-arguments.ts';
import { defineTool } from '../tool.ts';

export const generateLocator = defineTool({
  name: 'browser_generate_locator',
  description: 'Write a Playwright locator that finds `target` and nothing else, for use in a test.',
  input: { target: targetSchema, ...TAB_ARGUMENTS },
  access: { effect: 'read' },
  policy: { checks: 'target', intent: () => ({ sentence: 'Write a locator for an element' }) },
  audit: { arguments: ['target'] },
  async run({ target }, { send }) {
    const { locator } = await send(commands.generateLocator, { target });
    return { text: fence(locator), data: { locator } };
  },
});
