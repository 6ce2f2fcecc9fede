// What an action did and what the page made of it, as data. tools/action-sentences.ts has the sentence for each fact.
import { z } from 'zod';
import { dialogFactsSchema } from './commands/page-facts.ts';
import { MOUSE_BUTTONS, SCROLL_DIRECTIONS } from './step.ts';

const element = z.object({ role: z.string(), name: z.string() });
export type ElementName = z.infer<typeof element>;

const point = z.object({ x: z.number(), y: z.number() });
/** An element, a point, or a point on an element. */
const place = z.object({ target: element.optional(), point: point.optional() });
export type Place = z.infer<typeof place>;

/** A field's text, or only its length if it is secret. */
const held = z.union([z.string(), z.object({ characters: z.number() })]);
export type HeldText = z.infer<typeof held>;

const button = z.enum(MOUSE_BUTTONS);
const texts = z.array(z.string());

const fact = <Kind extends string, Shape extends z.ZodRawShape>(kind: Kind, shape: Shape) =>
  z.object({ kind: z.literal(kind), ...shape });

/** The action itself, as read back from the page. */
export const actionFactSchema = z.discriminatedUnion('kind', [
  fact('clicked', {
    place,
    button: button.optional(),
    count: z.number().optional(),
    holdMs: z.number().optional(),
    tap: z.boolean().optional(),
  }),
  /** No mouse can reach it, so it was worked as a screen reader does. */
  fact('activated', { target: element }),
  /** The page reacted to the press, so the release fell elsewhere. */
  fact('press_answered', { target: element, holdMs: z.number().optional(), tap: z.boolean().optional() }),
  fact('checked_state', { checked: z.boolean(), changed: z.boolean() }),
  fact('hovering', { place }),
  fact('mouse_moved', { place }),
  fact('mouse_button', { place, button, down: z.boolean() }),
  fact('wheel_turned', { by: point, at: point }),
  fact('dragged', { from: place, to: place }),
  fact('drag_broken_off', {}),
  fact('drag_not_begun', {}),
  fact('text_selected', { text: z.string() }),

  fact('began', { action: z.enum(['type', 'choose']), target: element }),
  fact('typed', {
    target: element,
    replaced: z.object({ line: z.number().optional() }).optional(),
    enter: z.enum(['pressed', 'field_gone']).optional(),
  }),
  fact('takes_only_keys', {}),
  /** `together` is given if the fields that got the keys do not hold what was typed. */
  fact('focus_moved', { to: element, together: held.optional() }),
  fact('not_read_back', { because: z.enum(['unreadable', 'gone']) }),
  fact('text_changed', { target: element, held }),
  fact('value_reset', { target: element, held }),
  /** `key` is `a key` in a secret field. */
  fact('key_pressed', { key: z.string(), target: element.optional() }),
  fact('chose', { target: element, labels: texts }),
  fact('choice_not_shown', { target: element, shown: texts }),
  fact('slider_stopped', { target: element, at: z.string() }),
  /** With `of`, it is in the middle of the next field. */
  fact('filled', { count: z.number(), of: z.number().optional() }),
  fact('fields_gone', { targets: z.array(element) }),

  fact('scrolled', {
    target: element.optional(),
    direction: z.enum(SCROLL_DIRECTIONS),
    moved: z.number(),
    position: z.number(),
    end: z.number(),
  }),
  fact('scrolled_into_view', { target: element }),
  fact('waited', { ms: z.number(), cutShort: z.boolean() }),
  fact('text_awaited', { text: z.string(), shown: z.boolean() }),
  fact('dialog_answered', { type: z.string(), accepted: z.boolean() }),
  /** With no `button`, it was dismissed. */
  fact('prompt_answered', { button: z.string().optional() }),
  fact('credentials_given', { origin: z.string(), reloaded: z.boolean() }),
  fact('resized', {
    width: z.number(),
    height: z.number(),
    device: z.object({ name: z.string(), pixelRatio: z.number(), touch: z.boolean() }).optional(),
    /** The device that the tab no longer emulates. */
    left: z.string().optional(),
    /** The page was loaded under another user agent. */
    needsReload: z.boolean().optional(),
  }),
  fact('media_set', { features: z.record(z.string(), z.string().nullable().optional()) }),
  /** With no `target`, to the open file chooser. */
  fact('uploaded', { target: element.optional(), files: texts }),
  fact('dropped', { target: element, items: texts }),
  /** `filled`: its form waits to be sent. `running`: it waits for a dialog, a prompt or a held request. */
  fact('page_tool_called', { name: z.string(), state: z.enum(['answered', 'filled', 'running', 'page_left']) }),
  fact('script_unfinished', { pageLeft: z.boolean() }),
  fact('no_page', { isDownload: z.boolean() }),
  fact('tab_opened', { tab: z.string() }),
  fact('tab_selected', { tab: z.string() }),
  fact('tab_closed', { tab: z.string() }),
]);
export type ActionFact = z.infer<typeof actionFactSchema>;

/** What else followed, which a snapshot does not show. */
export const sideEffectSchema = z.discriminatedUnion('kind', [
  fact('look_changed', {
    /** The classes that the target gained and lost, if it looks different. */
    target: z.object({ added: texts, removed: texts }).optional(),
    /** The labels of other elements that do. */
    others: texts,
    canvas: z.enum(['changed', 'unreadable']).optional(),
    selected: z.string().optional(),
    scrolled: z.boolean(),
  }),
  fact('request_failed', { method: z.string(), address: z.string(), reason: z.string() }),
  fact('uncaught_error', { message: z.string() }),
  /** Policy lets nobody read the site that the tab is at now. */
  fact('page_not_shown', { reason: z.string() }),
  fact('new_tab', { tab: z.string(), url: z.string(), title: z.string() }),
  fact('overflow', {
    contentWidth: z.number(),
    width: z.number(),
    elements: z.array(z.object({ ref: z.string().regex(/^e\d+$/), selector: z.string(), by: z.number() })),
    more: z.number(),
  }),
  fact('overflow_ended', {}),
  /** A phone lays the page out wider than its screen. */
  fact('page_shrunk', { layoutWidth: z.number(), width: z.number(), hasViewportTag: z.boolean() }),
  fact('file_chooser_open', {}),
  fact('dialog_open', { dialog: dialogFactsSchema }),
]);
export type SideEffect = z.infer<typeof sideEffectSchema>;
