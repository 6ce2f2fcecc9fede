import { z } from 'zod';
import { counted } from '../../base/counted.ts';
import { WheelhouseError } from '../../base/errors.ts';
import { fence } from '../../base/untrusted.ts';
import * as commands from '../../protocol/commands/page-tools.ts';
import { secretsNamedIn } from '../../protocol/secret-placeholder.ts';
import { ACTION_ARGUMENTS } from '../page-arguments.ts';
import { actionReply, pageData, pageReply } from '../page-reply.ts';
import { defineTool, type ToolContext, type ToolResult } from '../tool.ts';

const HINTS = {
  read_only: 'says it only reads',
  consequential: 'says it has consequences',
  submits_form: 'fills a form and sends it',
  fills_form: 'fills a form without sending it',
};

function describe({ name, description, inputSchema, hints }: commands.ListedPageTool): string {
  const notes = hints.length > 0 ? ` (${hints.map((hint) => HINTS[hint]).join('; ')})` : '';
  return `- ${name}${notes}${description && `: ${description}`}${inputSchema ? `\n  input: ${inputSchema}` : ''}`;
}

/** The value of a text that is JSON, and otherwise the text. */
function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

async function list({ send }: ToolContext): Promise<ToolResult> {
  const { tools, stealth, ...facts } = await send(commands.listPageTools, {});
  const none = `The page offers no tools.${stealth ? ' In stealth_mode, pages are not given WebMCP.' : ''}`;
  const body = tools.length > 0 ? `${counted(tools.length, 'tool')}:\n${fence(tools.map(describe).join('\n'))}` : none;
  const listed = tools.map(({ inputSchema, ...tool }) => ({
    ...tool,
    input_schema: inputSchema && parsed(inputSchema),
  }));
  return { text: pageReply(facts, body), data: { ...pageData(facts), tools: listed } };
}

export const pageTool = defineTool({
  name: 'browser_page_tool',
  description: 'Call a tool that the page offers by WebMCP. With no name, list them.',
  input: {
    name: z.string().min(1).max(500).optional(),
    input: commands.pageToolInputSchema.optional(),
    ...ACTION_ARGUMENTS,
  },
  // A page's own claim that a tool only reads is not believed.
  access: { effect: 'act', effectOf: ({ name }) => (name === undefined ? 'read' : 'act') },
  policy: {
    checks: 'input',
    intent: ({ name }) => ({ sentence: name === undefined ? "List the page's tools" : 'Call a tool of the page' }),
  },
  audit: { arguments: ['name'] },
  async run({ name, input, snapshot }, context) {
    if (name === undefined && Object.keys(input ?? {}).length === 0) return list(context);
    if (name === undefined) {
      throw new WheelhouseError('invalid_argument', '`input` needs the `name` of a tool.', {
        next: 'Leave both out to list the tools.',
      });
    }
    if (secretsNamedIn(input).length > 0) {
      throw new WheelhouseError('invalid_argument', 'A stored secret cannot be given to a page tool.', {
        next: 'Type it into its field with browser_type, and leave it out of `input`.',
      });
    }
    const { output, step, ...result } = await context.send(commands.callPageTool, {
      name,
      input: input ?? {},
      snapshot,
    });
    const isCut = output !== undefined && output.text.length < output.length;
    const value = output && parsed(output.text);
    if (step) context.addStep({ ...step, result: { ...step.result, output: value } });
    if (!output) return actionReply(result);
    const cut = isCut ? `\nCut at ${output.text.length} of ${output.length} characters.` : '';
    const { text, data } = actionReply(result, fence(output.text) + cut);
    return { text, data: { ...data, value, ...(isCut && { truncated: true }) } };
  },
});
