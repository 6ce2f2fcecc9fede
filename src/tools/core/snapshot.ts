import { z } from 'zod';
import { takeSnapshot } from '../../protocol/commands/view.ts';
import { FILE_SERVICES } from '../files/save-file.ts';
import { TAB_ARGUMENTS } from '../page-arguments.ts';
import { defineTool } from '../tool.ts';
import { filename, reply, target } from './page-content.ts';

export const snapshot = defineTool({
  name: 'browser_snapshot',
  description: 'Show the page as text, with refs to act on. Rarely needed: actions reply with what changed.',
  input: {
    target,
    filename,
    depth: z.number().int().nonnegative().optional().describe('Levels to show'),
    boxes: z.boolean().optional().describe('Add [box=x,y,width,height]'),
    ...TAB_ARGUMENTS,
  },
  access: { effect: 'read', services: FILE_SERVICES },
  policy: { checks: 'target', intent: () => ({ sentence: 'Take a snapshot' }) },
  audit: { arguments: ['target', 'filename'] },
  async run({ target, filename, depth, boxes }, context) {
    const params = { target, depth: depth || undefined, boxes, toFile: filename !== undefined };
    return reply(context, await context.send(takeSnapshot, params), filename);
  },
});
