import { z } from 'zod';
import { actionFactSchema, sideEffectSchema } from '../action-facts.ts';
import { defineCommand } from '../command.ts';
import { querySchema } from '../selector.ts';
import { MODIFIERS, MOUSE_BUTTONS, SCROLL_DIRECTIONS, stepSchema } from '../step.ts';
import { uploadSchema } from './files.ts';
import { dialogFactsSchema, pageFactsSchema } from './page-facts.ts';

export const FIELD_TYPES = ['textbox', 'checkbox', 'radio', 'combobox', 'slider'] as const;

export const actionResultSchema = pageFactsSchema.extend({
  /** What was done, in the form in which it can be done again. */
  steps: z.array(stepSchema),
  /** How that went, as read back from the page. */
  facts: z.array(actionFactSchema),
  effects: z.array(sideEffectSchema),
  /** The tab shows another document or address than before, or one that the caller has not seen. */
  moved: z.boolean(),
  /** Fenced page state: the new page, or a diff. Absent if the page was not looked at. */
  changes: z.string().optional(),
  /** What the page had not finished when the wait ended. */
  pending: z.array(z.string()),
  /** The HTTP status of a document that the action loaded. */
  status: z.number().optional(),
  dialog: dialogFactsSchema.optional(),
});
export type ActionResult = z.infer<typeof actionResultSchema>;

/** In `details.unfinished` of an action that failed after some input. `steps` are those that it had finished. */
export const unfinishedActionSchema = actionResultSchema.pick({
  tabId: true,
  steps: true,
  effects: true,
  notices: true,
});

/** Every action answers with its outcome. With `snapshot: false` its changes are kept for the next reply. */
function defineAction<Shape extends z.ZodRawShape>(name: string, shape: Shape) {
  const params = z.object({ ...shape, snapshot: z.boolean().optional() });
  return defineCommand({ name, params, result: actionResultSchema });
}

const humanLike = z.boolean().optional();
const button = z.enum(MOUSE_BUTTONS).optional();
const point = z.object({ x: z.number(), y: z.number() });

export const navigate = defineAction('navigate', { url: z.string() });
export const traverseHistory = defineAction('traverse_history', { direction: z.enum(['back', 'forward']) });
export const reload = defineAction('reload', { ignoreCache: z.boolean().optional() });
export const reportChanges = defineAction('report_changes', {});

export const click = defineAction('click', {
  target: querySchema,
  button,
  count: z.number().int().optional(),
  modifiers: z.array(z.enum(MODIFIERS)).optional(),
  position: point.optional(),
  holdMs: z.number().optional(),
  humanLike,
});
export const hover = defineAction('hover', { target: querySchema, position: point.optional(), humanLike });
export const drag = defineAction('drag', {
  from: querySchema,
  to: querySchema.optional(),
  startPosition: point.optional(),
  endPosition: point.optional(),
  path: z.array(point).optional(),
  humanLike,
});

export const typeText = defineAction('type_text', {
  target: querySchema,
  text: z.string(),
  replace: z.string().min(1).optional(),
  append: z.boolean().optional(),
  keyByKey: z.boolean().optional(),
  submit: z.boolean().optional(),
  humanLike,
});
export const pressKey = defineAction('press_key', { key: z.string(), target: querySchema.optional() });
export const selectOption = defineAction('select_option', { target: querySchema, values: z.array(z.string()) });
export const fillForm = defineAction('fill_form', {
  fields: z.array(z.object({ target: querySchema, type: z.enum(FIELD_TYPES).optional(), value: z.string() })),
});

export const scroll = defineAction('scroll', {
  target: querySchema.optional(),
  direction: z.enum(SCROLL_DIRECTIONS).optional(),
  pixels: z.number().optional(),
});
export const waitFor = defineAction('wait_for', {
  seconds: z.number().optional(),
  text: z.string().optional(),
  textGone: z.string().optional(),
});
export const answerDialog = defineAction('answer_dialog', { accept: z.boolean(), promptText: z.string().optional() });

export const resize = defineAction('resize', {
  size: z.object({ width: z.number().int(), height: z.number().int() }).optional(),
  device: z.string().optional(),
});

export const mediaShape = {
  colorScheme: z.enum(['light', 'dark']).nullable().optional(),
  reducedMotion: z.enum(['reduce', 'no-preference']).nullable().optional(),
  forcedColors: z.enum(['active', 'none']).nullable().optional(),
  contrast: z.enum(['more', 'no-preference']).nullable().optional(),
  media: z.enum(['screen', 'print']).nullable().optional(),
};
export const emulateMedia = defineAction('emulate_media', { features: z.object(mediaShape) });

export const mouseMove = defineAction('mouse_move', { to: point });
export const mouseClick = defineAction('mouse_click', {
  at: point,
  button,
  count: z.number().int().optional(),
  delayMs: z.number().optional(),
});
export const mouseDrag = defineAction('mouse_drag', { from: point, to: point });
export const mouseButton = defineAction('mouse_button', { button, down: z.boolean() });
export const mouseWheel = defineAction('mouse_wheel', { by: point });

/** Without `target`, answers the open file chooser; with no files, cancels it. */
export const upload = defineAction('upload', { files: z.array(uploadSchema), target: querySchema.optional() });
export const drop = defineAction('drop', {
  target: querySchema,
  files: z.array(uploadSchema),
  data: z.record(z.string(), z.string()),
});
