import { z } from 'zod';
import { WheelhouseError } from '../../base/errors.ts';
import * as commands from '../../protocol/commands/actions.ts';
import { deviceNameSchema } from '../../protocol/launch.ts';
import { ACTION_ARGUMENTS } from '../page-arguments.ts';
import { actionReply } from '../page-reply.ts';
import { defineTool } from '../tool.ts';

const side = z.number().min(100).max(8192).optional();

export const resize = defineTool({
  name: 'browser_resize',
  description: "Set the tab's viewport in CSS pixels, or emulate a device. Says what overflows.",
  input: {
    width: side,
    height: side,
    device: deviceNameSchema.optional().describe('Such as "Pixel 7" or "iPhone 15"; "none" resets'),
    ...ACTION_ARGUMENTS,
  },
  access: { effect: 'act' },
  policy: { checks: 'target', intent: () => ({ sentence: 'Resize the page' }) },
  audit: { arguments: ['width', 'height', 'device'] },
  async run({ width, height, device, snapshot }, { send }) {
    const size = width && height ? { width: Math.round(width), height: Math.round(height) } : undefined;
    if (!size && (width || height || !device)) {
      throw new WheelhouseError('invalid_argument', 'Give both `width` and `height`, or `device`.', {
        next: 'For example {"width": 800, "height": 600} or {"device": "Pixel 7"}.',
      });
    }
    const named = device?.toLowerCase() === 'none' ? undefined : device;
    return actionReply(await send(commands.resize, { size, device: named, snapshot }));
  },
});
