import { z } from 'zod';
import { defineCommand, defineEvent } from '../command.ts';
import { screenCoverSchema } from '../screen-cover.ts';
import { stepSchema } from '../step.ts';
import { uploadSchema } from './files.ts';

export const MAX_PERSON_STEPS = 200;

/** One thing that a person did with the wheel. It names a page, a control, a field or a file, and never a value. */
export const personStepSchema = z.object({
  kind: z.enum(['visited', 'clicked', 'filled', 'downloaded', 'uploaded']),
  /** An address without its query, `button "Pay"`, `"Password"` or a file's name. */
  what: z.string().max(500),
});
export type PersonStep = z.infer<typeof personStepSchema>;

export const activitySchema = z.object({
  steps: z.array(personStepSchema).max(MAX_PERSON_STEPS),
  /** How many further steps there were. */
  omitted: z.number().int().nonnegative(),
});
export type Activity = z.infer<typeof activitySchema>;

/** Starts recording. Repeating it within one epoch changes only whether the takeover is private. */
export const beginTakeover = defineCommand({
  name: 'takeover.begin',
  params: z.object({ epoch: z.number().int(), private: z.boolean() }),
  result: z.object({}),
});

/** Answers once every password that the person typed is known to the masker. Null if no takeover had begun. */
export const endTakeover = defineCommand({
  name: 'takeover.end',
  params: z.object({}),
  result: activitySchema.nullable(),
});

/** Answers once the display has a key for this X11 keysym. It is part of what is typed, so it is never logged. */
export const mapKeysym = defineCommand({
  name: 'display.map_keysym',
  params: z.object({ keysym: z.uint32() }),
  result: z.object({}),
});

/** Fails if an agent's code may be listening in the caller's tab, so that nobody should be asked to type there. */
export const checkPrivateTyping = defineCommand({
  name: 'takeover.check_private_typing',
  params: z.object({}),
  result: z.object({}),
});

/** Which parts of Chromium's own interface show a secret: the address bar, a tab's title or a dialog. */
export const readScreenCover = defineCommand({
  name: 'takeover.read_screen_cover',
  params: z.object({}),
  result: screenCoverSchema,
  unmasked: true,
});

/** Sent as it happens, unless the takeover is private. */
export const personStepped = defineEvent({ name: 'takeover.step', data: personStepSchema });

/** What a person did in an open takeover, with values, for saving as a routine. It is never journalled. */
export const personDemonstrated = defineEvent({
  name: 'takeover.demonstrated',
  data: z.object({ epoch: z.number().int(), step: stepSchema }),
});

/** Chromium has quit in good order, as when a person closes its window. The worker starts it again. */
export const chromiumClosed = defineEvent({ name: 'chromium.closed', data: z.object({}) });

/** The file chooser that a person's click has opened, if one waits. */
export const readFileChooser = defineCommand({
  name: 'takeover.read_file_chooser',
  params: z.object({}),
  result: z.object({ multiple: z.boolean() }).nullable(),
});

/** With no files, the chooser is cancelled. */
export const fillFileChooser = defineCommand({
  name: 'takeover.fill_file_chooser',
  params: z.object({ uploads: z.array(uploadSchema) }),
  result: z.object({}),
});
