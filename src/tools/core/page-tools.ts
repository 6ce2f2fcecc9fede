import { z } from 'zod';
import { WheelhouseError } from '../../base/errors.ts';
import { toAddress } from '../../protocol/address.ts';
import * as commands from '../../protocol/commands/actions.ts';
import { defineActionTool } from './action-tool.ts';

export const urlSchema = z.string().min(1).max(2_000_000);

export const navigate = defineActionTool({
  name: 'browser_navigate',
  description: 'Open a URL in your current tab and return the page, with refs.',
  input: { url: urlSchema },
  sentence: 'Open an address',
  act: ({ url, snapshot }, { send }) => send(commands.navigate, { url: toAddress(url), snapshot }),
});

export const navigateBack = defineActionTool({
  name: 'browser_navigate_back',
  description: 'Go back one page.',
  input: {},
  sentence: 'Go back',
  act: ({ snapshot }, { send }) => send(commands.traverseHistory, { direction: 'back', snapshot }),
});

export const waitFor = defineActionTool({
  name: 'browser_wait_for',
  description: 'Wait until `text` shows or `textGone` goes, or just for `time`; returns what changed.',
  effect: 'read',
  input: {
    time: z.number().min(0).optional().describe('Seconds, at most 30; with a text, the limit'),
    text: z.string().max(2000).optional(),
    textGone: z.string().max(2000).optional(),
  },
  journalled: ['time'],
  sentence: 'Wait on the page',
  act({ time, ...args }, { send }) {
    if (time !== undefined || args.text || args.textGone) return send(commands.waitFor, { ...args, seconds: time });
    throw new WheelhouseError('invalid_argument', 'There is nothing to wait for.', {
      next: 'Give `text`, `textGone` or `time`.',
    });
  },
});

export const handleDialog = defineActionTool({
  name: 'browser_handle_dialog',
  description: 'Answer the open alert, confirm, prompt or beforeunload dialog.',
  input: { accept: z.boolean(), promptText: z.string().optional() },
  journalled: ['accept'],
  sentence: 'Answer a dialog',
  act: (args, { send }) => send(commands.answerDialog, args),
});

const side = z.number().min(100).max(8192);

export const resize = defineActionTool({
  name: 'browser_resize',
  description: "Set the tab's viewport, in CSS pixels.",
  input: { width: side, height: side },
  journalled: ['width', 'height'],
  sentence: 'Resize the page',
  act: ({ width, height, snapshot }, { send }) =>
    send(commands.resize, { width: Math.round(width), height: Math.round(height), snapshot }),
});

export const emulateMedia = defineActionTool({
  name: 'browser_emulate_media',
  description: 'Set CSS media features; null resets one.',
  input: commands.mediaShape,
  journalled: Object.keys(commands.mediaShape),
  sentence: 'Emulate media features',
  act: ({ snapshot, ...features }, { send }) => send(commands.emulateMedia, { features, snapshot }),
});
