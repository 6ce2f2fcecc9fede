import { z } from 'zod';
import { findElements, readElement } from '../../protocol/commands/inspection.ts';
import { selectorSchema } from '../../protocol/selector.ts';
import { needed } from '../arguments.ts';
import { TAB_ARGUMENTS } from '../page-arguments.ts';
import { defineTool } from '../tool.ts';
import { success } from './replies.ts';

const WANTS = { find: 'any', wait_for: 'visible', find_all: 'all' } as const;

export const findElement = defineTool({
  name: 'find_element',
  description:
    'Look for elements in every frame. find gives the first match and the count, wait_for the first that is visible; get_text and get_attribute need exactly one.',
  input: {
    action: z.enum(['find', 'find_all', 'wait_for', 'get_text', 'get_attribute']),
    selector: selectorSchema,
    attribute_name: z.string().min(1).max(200).optional(),
    timeout: z.number().min(0).optional().describe('Seconds to wait for a match, at most 30'),
    ...TAB_ARGUMENTS,
  },
  format: 'json',
  access: { effect: 'read' },
  policy: { checks: 'target', intent: ({ action }) => ({ sentence: `Find an element: ${action}` }) },
  audit: { arguments: ['action', 'selector', 'attribute_name'] },
  async run({ action, selector: query, attribute_name, timeout: seconds }, { send }) {
    if (action === 'get_text' || action === 'get_attribute') {
      const attribute = action === 'get_text' ? undefined : needed(attribute_name, 'attribute_name', action);
      const { ref, value, length } = await send(readElement, { query, attribute, seconds });
      const cut = value !== null && value.length < length && { truncated: true, total_length: length };
      return success({ ref, ...(attribute ? { attribute_name, value } : { text: value }), ...cut });
    }
    const { elements, total, note } = await send(findElements, { query, want: WANTS[action], seconds });
    if (action !== 'find_all') return success({ element: elements[0], count: total, note });
    return success({ elements, count: total, ...(elements.length < total && { truncated: true }), note });
  },
});
