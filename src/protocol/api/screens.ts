import { z } from 'zod';
import { defineEndpoint, doneSchema, pageQuerySchema, pageSchema } from './endpoint.ts';

// `:type` is `browser` or `playwright` (the caller's default browser), a browser's id or name, or a desktop's name.

/** A viewer makes this up, puts it in its socket's address and names it to take control. It grants nothing. */
const viewerIdSchema = z.string().regex(/^[\w-]{8,64}$/, 'Use 8 to 64 letters, digits, hyphens or underscores');

/** Why the gateway closed a viewer's socket. After any other code, connecting again is worth a try. */
export const VIEWER_CLOSE = { malformed: 4400, accessEnded: 4403, replaced: 4409 } as const;

const controllerSchema = z.object({
  account_name: z.string(),
  account_display_name: z.string(),
  /** The caller is the person who holds control, maybe in another window. */
  you: z.boolean(),
  /** The viewer that drives. Only its holder is told. */
  viewer: z.string().nullable(),
  private: z.boolean(),
  since: z.number(),
  /** When control lapses, unless its viewer is connected until then. */
  expires_at: z.number(),
});

export const screenStatusSchema = z.object({
  /** A browser's id, or `desktop:` and a desktop's name. */
  id: z.string(),
  kind: z.enum(['browser', 'desktop']),
  name: z.string(),
  /** A viewer that connects now gets a picture. */
  accessible: z.boolean(),
  message: z.string(),
  /** The viewer page. */
  endpoint: z.string(),
  viewers: z.number(),
  watchers: z.array(z.object({ account_name: z.string(), kind: z.enum(['agent', 'person']), since: z.number() })),
  controller: controllerSchema.nullable(),
  /** The caller may take control. */
  can_control: z.boolean(),
  /** A private handoff waits, so any takeover is private. */
  must_be_private: z.boolean(),
  /** Someone else holds control in private, so the caller's viewers show black. */
  blank: z.boolean(),
  /** The page has asked the caller, who holds control, for a file. */
  file_chooser: z.object({ multiple: z.boolean() }).nullable(),
});
export type ScreenStatus = z.infer<typeof screenStatusSchema>;

export const listDesktops = defineEndpoint({
  method: 'GET',
  path: '/api/desktops',
  summary: 'List the outside desktops that the caller may reach, by name',
  access: { role: 'viewer', capability: 'screens' },
  query: pageQuerySchema,
  response: pageSchema(z.object({ name: z.string() })),
});

export const getViewerPage = defineEndpoint({
  method: 'GET',
  path: '/api/vnc-proxy/:type/vnc.html',
  summary: 'A page that shows one screen',
  access: { role: 'viewer', capability: 'screens' },
});

export const getScreenStatus = defineEndpoint({
  method: 'GET',
  path: '/api/vnc-proxy/:type/status',
  summary: 'Say whether a screen can be watched, who watches it and who drives',
  access: { role: 'viewer', capability: 'screens' },
  response: screenStatusSchema,
});

export const watchScreen = defineEndpoint({
  method: 'GET',
  path: '/api/vnc-proxy/:type/websockify',
  summary: 'RFB over WebSocket; watch-only unless this viewer holds control',
  access: { role: 'viewer', capability: 'screens' },
  query: z.object({ viewer: viewerIdSchema.optional() }),
});

export const takeControl = defineEndpoint({
  method: 'POST',
  path: '/api/vnc-proxy/:type/take-control',
  summary: 'Take the wheel; the holder repeats this to move it to another viewer or to change its privacy',
  access: { role: 'operator', person: true },
  body: z.strictObject({
    viewer: viewerIdSchema.optional(),
    /** Left out, a new takeover is not private, and one that goes on stays as it is. While a private handoff waits, it is private regardless. */
    private: z.boolean().optional(),
    /** Takes it from another person. For the browser's owner and for admins. */
    force: z.boolean().optional(),
  }),
  response: screenStatusSchema,
});

export const handBack = defineEndpoint({
  method: 'POST',
  path: '/api/vnc-proxy/:type/hand-back',
  summary: 'Hand the wheel back, with a note for the agent',
  access: { role: 'operator', person: true },
  body: z.strictObject({ note: z.string().trim().max(2000).optional() }),
  response: screenStatusSchema,
});

export const answerFileChooser = defineEndpoint({
  method: 'POST',
  path: '/api/vnc-proxy/:type/file-chooser',
  summary: "Give the page files from the browser's file store, while holding control; none cancels",
  access: { role: 'operator', person: true },
  body: z.strictObject({
    file_ids: z.array(z.string().max(100)).max(100),
    names: z
      .array(z.string().max(1000))
      .max(100)
      .optional()
      .describe('What the page sees each file called, if not its name in the store'),
  }),
  response: doneSchema,
});

export const getLiveThumbnail = defineEndpoint({
  method: 'GET',
  path: '/api/browsers/:id/thumbnail',
  summary: "A small PNG of a browser's screen now, or the last one kept if it has stopped",
  access: { role: 'viewer', capability: 'screens' },
});

export const listThumbnails = defineEndpoint({
  method: 'GET',
  path: '/api/browsers/:id/thumbnails',
  summary: "List the entries of a browser's timeline that have a thumbnail, newest first",
  access: { role: 'viewer', capability: 'screens' },
  query: pageQuerySchema,
  response: pageSchema(z.object({ entry_id: z.number(), taken_at: z.number() })),
});

export const getEntryThumbnail = defineEndpoint({
  method: 'GET',
  path: '/api/browsers/:id/thumbnails/:entry',
  summary: 'A small PNG of the screen just after a timeline entry, if that entry has one',
  access: { role: 'viewer', capability: 'screens' },
});
