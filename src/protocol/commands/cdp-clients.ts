import { z } from 'zod';
import { defineCommand, defineEvent } from '../command.ts';
import { uploadSchema } from './files.ts';

/** Chromium ends its debugging pipe, and then itself, on a message of 100 MB. Playwright's largest upload makes 67 MB. */
export const MAX_CDP_MESSAGE_BYTES = 72 * 1024 ** 2;

export const MAX_CDP_FILES = 100;

/** Where on a worker's `files` socket an admitted client's WebSocket is opened. */
export const cdpClientPath = (clientId: string) => `/cdp/${clientId}`;

const clientId = z.string().max(100);

/** Who the client is, sealed by the hub. The worker hands it back with each event, and cannot name anyone else. */
const actor = z.string().max(2000);

export const admitCdpClient = defineCommand({
  name: 'cdp.admit_client',
  params: z.object({ clientId, actor }),
  result: z.object({ hiddenTabs: z.number().int() }),
  leavesPagesAlone: true,
});

export const disconnectCdpClient = defineCommand({
  name: 'cdp.disconnect_client',
  params: z.object({ clientId, reason: z.string() }),
  result: z.object({}),
  leavesPagesAlone: true,
});

export const cdpClientNavigated = defineEvent({
  name: 'cdp.navigated',
  data: z.object({ actor, url: z.string().max(2000), failed: z.boolean(), lastThisMinute: z.boolean() }),
});

export const cdpClientRefused = defineEvent({
  name: 'cdp.refused',
  data: z.object({ actor, reason: z.string().max(1000) }),
});

export const cdpClientLeft = defineEvent({
  name: 'cdp.left',
  data: z.object({ actor, reason: z.string().max(1000).optional() }),
});

/** A client has named files for a page. The hub answers with `giveCdpFiles`. */
export const cdpFilesWanted = defineEvent({
  name: 'cdp.files_wanted',
  data: z.object({ actor, wantId: z.string().max(100), names: z.array(z.string().max(1000)).max(MAX_CDP_FILES) }),
});

export const giveCdpFiles = defineCommand({
  name: 'cdp.give_files',
  params: z.object({ wantId: z.string(), uploads: z.array(uploadSchema), failure: z.string().optional() }),
  result: z.object({}),
  leavesPagesAlone: true,
});
