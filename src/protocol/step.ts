import { z } from 'zod';
import { frameLocatorSchema, locatorSchema } from './locator.ts';
import { isNestedWithin, MAX_INPUT_LEVELS } from './page-tool-input.ts';

export const MOUSE_BUTTONS = ['left', 'right', 'middle'] as const;
export const MODIFIERS = ['Alt', 'Control', 'ControlOrMeta', 'Meta', 'Shift'] as const;
export const SCROLL_DIRECTIONS = ['down', 'up', 'left', 'right', 'top', 'bottom'] as const;

/** Each comment gives the step's `value`, and then the options that it may have. */
export const STEP_ACTIONS = [
  'navigate', // The address.
  'back',
  'forward',
  'reload',

  'click', // button, count, modifiers, position, holdMs
  'hover', // position
  'drag', // to, position, endPosition, path
  'type', // The text. append, keyByKey, replace, submit
  'press', // The key or chord. The locator is what had the focus.
  'select', // The options' labels or values, as a list.
  'set_checked', // "true" or "false".
  'set_slider', // A number, for a slider that the page draws.
  'scroll', // direction, pixels
  'upload', // Stored files, as a list. With no locator, it answers the open file chooser.
  'drop', // Stored files, as a list. data
  'mouse_down', // button. Both act where the mouse is.
  'mouse_up',
  'page_tool', // The password that stands for ••• in the input. tool, input

  'accept_dialog', // A prompt's answer.
  'dismiss_dialog',
  'open_tab', // The address. isolatedContext, background
  'select_tab', // The step's `tab` is the one selected.
  'close_tab',
  'resize', // width, height, device. With none of them, the window's own size.
  'emulate_media', // media

  'wait', // seconds
  'wait_for_text', // The text. seconds
  'wait_for_text_gone', // The text. seconds
  'wait_for_element', // seconds

  'read', // The page or the locator, as Markdown or a table. filename, append, scroll, page
  'read_text',
  'read_attribute', // The attribute's name.
  'evaluate', // The script. filename
  'screenshot', // filename, fullPage
  'download', // Saves the page or the PDF that it shows. filename
  'save_pdf', // Prints the page. filename

  'verify_visible', // The locator's name may be a part of the element's.
  'verify_text', // The text. frames, property
  'verify_list', // The items, as a list.
  'verify_value', // The value. property
  'verify_url', // The address or its path, in which * is any text.
  'verify_count', // The number, within the locator if there is one. role or selector, text
  'verify_console', // level, ignore

  'ask_human', // The message. question, open
] as const;
export type StepAction = (typeof STEP_ACTIONS)[number];

const point = z.object({ x: z.number(), y: z.number() });

const stepOptionsSchema = z
  .strictObject({
    button: z.enum(MOUSE_BUTTONS),
    count: z.number().int(),
    modifiers: z.array(z.enum(MODIFIERS)),
    /** CSS pixels from the locator's top left corner. */
    position: point,
    holdMs: z.number(),
    /** Where a drag ends. */
    to: locatorSchema,
    endPosition: point,
    path: z.array(point),
    append: z.boolean(),
    keyByKey: z.boolean(),
    replace: z.string(),
    submit: z.boolean(),
    direction: z.enum(SCROLL_DIRECTIONS),
    pixels: z.number(),
    data: z.record(z.string(), z.string()),
    /** A tool that the page offers by WebMCP, and what it is given. */
    tool: z.string(),
    input: z.record(z.string(), z.unknown()).refine((input) => isNestedWithin(input, MAX_INPUT_LEVELS)),
    isolatedContext: z.string(),
    background: z.boolean(),
    width: z.number(),
    height: z.number(),
    device: z.string(),
    media: z.record(z.string(), z.string().nullable()),
    seconds: z.number(),
    filename: z.string(),
    scroll: z.boolean(),
    page: z.number(),
    fullPage: z.boolean(),
    role: z.string(),
    selector: z.string(),
    text: z.string(),
    level: z.enum(['error', 'warning']),
    ignore: z.array(z.string()),
    /** These two tell an exported test where a check found its value. */
    frames: z.array(frameLocatorSchema),
    property: z.enum(['value', 'checked', 'option', 'options', 'aria-valuenow', 'text']),
    /** If true, a person answers yes or no. Otherwise they take the wheel: in private, unless `open`. */
    question: z.boolean(),
    open: z.boolean(),
  })
  .partial();
export type StepOptions = z.infer<typeof stepOptionsSchema>;

/** What followed a step. Whatever did not happen is left out. `compareResults` holds one against another. */
export const stepResultSchema = z
  .object({
    url: z.string(),
    title: z.string(),
    /** The tab loaded a document, or changed its address. */
    navigated: z.boolean(),
    /** The HTTP status of that document. */
    status: z.number(),
    dialog: z.object({ type: z.string(), message: z.string() }),
    /** The names that the site gave to the downloads that began. */
    downloads: z.array(z.string()),
    newTabs: z.array(z.object({ tab: z.string(), url: z.string() })),
    tabClosed: z.boolean(),
    fileChooser: z.boolean(),
    /** Error messages that appeared. */
    errors: z.array(z.string()),
    /** Other alerts that appeared, after a step that may send a form. */
    alerts: z.array(z.string()),
    /** Status messages that did. */
    messages: z.array(z.string()),
    /** After such a step, whether text that was in the page's fields is gone, as it is once a form is accepted. */
    fieldsCleared: z.boolean(),
    /** The names of the fields that the page or the browser refused. */
    invalidFields: z.array(z.string()),
    /** Requests that would have changed something and were refused, such as `POST /issues 422`. */
    failedRequests: z.array(z.string()),
    /** The page now shows a password field. */
    asksForPassword: z.boolean(),
    /** The state of a checkbox, radio button or switch afterwards. */
    checked: z.boolean(),
    /** What a read or a script gave. */
    output: z.unknown(),
    /** The stored file that it wrote. */
    file: z.string(),
  })
  .partial();
export type StepResult = z.infer<typeof stepResultSchema>;

/** One action as data. Routines, exported tests and replies are made from it. */
export const stepSchema = z.object({
  action: z.enum(STEP_ACTIONS),
  /** The target, as it was before the input. */
  locator: locatorSchema.optional(),
  /** A stored secret stays its `{{secret:NAME}}` placeholder. */
  value: z.union([z.string(), z.array(z.string())]).optional(),
  /** The field takes a password, a code or a card number. `value` is then absent, unless it is a placeholder. */
  password: z.boolean().optional(),
  options: stepOptionsSchema.optional(),
  /** The id of the tab in which it was done. */
  tab: z.string().optional(),
  result: stepResultSchema,
});
export type Step = z.infer<typeof stepSchema>;
