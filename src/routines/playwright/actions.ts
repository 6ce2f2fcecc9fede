import { WheelhouseError } from '../../base/errors.ts';
import type { Locator } from '../../protocol/locator.ts';
import { callCode, objectCode, stringLiteral } from '../../protocol/playwright/literals.ts';
import type { Step, StepAction, StepOptions } from '../../protocol/step.ts';
import type { Scope } from './scope.ts';

/** A step, with the code of its parts. */
export interface StepParts extends Step {
  scope: Scope;
  options: StepOptions;
  /** From 1. */
  number: number;
  page: string;
  values: string[];
  /** The first of `values`, or empty. */
  text: string;
  /** The code of its locator, with `changes`. Throws if it has none. */
  target(changes?: Partial<Locator>): string;
}

export type StepWriter = (parts: StepParts) => string[];

const PAGE_SCROLL_PIXELS = 600;
const TO_THE_END_PIXELS = 1_000_000;
/** Drag libraries start only after the pointer has moved a few times. */
const DRAG_MOVES = 10;

export function partsOf(scope: Scope, step: Step, number: number): StepParts {
  const values = [step.value ?? []].flat();
  return {
    ...step,
    scope,
    number,
    values,
    text: values[0] ?? '',
    options: step.options ?? {},
    page: scope.page(step.tab),
    target(changes) {
      if (step.locator) return scope.locator(step.tab, { ...step.locator, ...changes });
      throw new WheelhouseError('invalid_argument', 'It has no locator.', { next: 'Give it one in the YAML file.' });
    },
  };
}

const point = (at: StepOptions['position']) => at && objectCode(at);
const buttonOf = ({ button }: StepOptions) => button && button !== 'left' && stringLiteral(button);
const outputPath = ({ scope, options, number }: StepParts, extension: string) =>
  `test.info().outputPath(${scope.text(options.filename ?? `step_${number}.${extension}`)})`;

export function filesCode({ scope, values }: StepParts): string {
  const paths = values.map((name) => `${scope.helper('file')}(${scope.text(name)})`);
  return paths.length === 1 ? paths.join() : `[${paths.join(', ')}]`;
}

/** What a step reads is the routine's output, and so goes into the test's report. */
const attach = ({ number }: StepParts, body: string) => [
  `await test.info().attach('step_${number}', { body: ${body} });`,
];

/** Playwright does not click an element that another one covers. */
const toggleByKey = (box: string) => `await ${box}.press('Space');`;

const click: StepWriter = ({ scope, locator, target, options }) => {
  if (locator?.covered) return [toggleByKey(target())];
  const { count = 1, modifiers = [], position, holdMs } = options;
  const taps = scope.device?.hasTouch && count === 1 && !holdMs && !buttonOf(options);
  const method = taps ? 'tap' : count === 2 ? 'dblclick' : 'click';
  const common = { button: buttonOf(options), clickCount: count > 2 && count, delay: holdMs };
  const held = modifiers.length > 0 && `[${modifiers.map(stringLiteral).join(', ')}]`;
  return [
    `await ${target()}.${callCode(method, objectCode({ ...common, modifiers: held, position: point(position) }))};`,
  ];
};

const hover: StepWriter = ({ target, options: { position } }) => [
  `await ${target()}.${callCode('hover', objectCode({ position: point(position) }))};`,
];

const mouseButton =
  (method: string): StepWriter =>
  (parts) => [`await ${parts.page}.mouse.${callCode(method, objectCode({ button: buttonOf(parts.options) }))};`];

const drag: StepWriter = (parts) => {
  const { scope, page, tab, target, options } = parts;
  const { to, position, endPosition, path = [] } = options;
  const end = to && scope.locator(tab, to);
  if (end && path.length === 0) {
    const how = { sourcePosition: point(position), targetPosition: point(endPosition), steps: DRAG_MOVES };
    return [`await ${target()}.${callCode('dragTo', end, objectCode(how))};`];
  }
  const box = scope.variable('box');
  const points = end || !endPosition ? path : [...path, endPosition];
  return [
    ...hover(parts),
    `const ${box} = (await ${target()}.boundingBox())!;`,
    `await ${page}.mouse.down();`,
    ...points.map(
      ({ x, y }) => `await ${page}.mouse.move(${box}.x + ${x}, ${box}.y + ${y}, { steps: ${DRAG_MOVES} });`,
    ),
    ...(end ? [`await ${end}.${callCode('hover', objectCode({ position: point(endPosition), force: 'true' }))};`] : []),
    `await ${page}.mouse.up();`,
  ];
};

const type: StepWriter = ({ scope, page, target, text, options }) => {
  const [field, typed] = [target(), scope.typedText(text)];
  const lines: string[] = [];
  if (options.replace !== undefined) {
    lines.push(`await ${field}.evaluate(${scope.helper('selectText')}, ${scope.text(options.replace)});`);
    lines.push(`await ${page}.keyboard.insertText(${typed});`);
  } else if (options.append) {
    lines.push(`await ${field}.press('ControlOrMeta+End');`, `await ${page}.keyboard.type(${typed});`);
  } else if (options.keyByKey || text.includes('{{totp:')) {
    // A one-time code often has a box for each digit, and the page moves the focus along.
    lines.push(`await ${field}.clear();`, `await ${field}.pressSequentially(${typed});`);
  } else {
    lines.push(`await ${field}.fill(${typed});`);
  }
  return options.submit ? [...lines, `await ${page}.keyboard.press('Enter');`] : lines;
};

const setChecked: StepWriter = ({ scope, locator, target, text }) => {
  const hasParams = scope.hasParams(text);
  const wanted = hasParams ? `(/^(true|yes|y|on|x|1|checked)$/i.test(${scope.text(text)}))` : text === 'true';
  if (locator?.covered) return [`if ((await ${target()}.isChecked()) !== ${wanted}) ${toggleByKey(target())}`];
  return [`await ${target()}.${hasParams ? `setChecked${wanted}` : wanted ? 'check()' : 'uncheck()'};`];
};

const select: StepWriter = ({ scope, tab, locator, target, values }) => {
  if (locator?.tag === undefined || locator.tag === 'select') {
    return [`await ${target()}.selectOption(${values.length === 1 ? scope.text(values.join()) : scope.list(values)});`];
  }
  const root = scope.root(tab, locator.frames);
  const helper = scope.helper('chooseOption');
  return values.map((value) => `await ${helper}(${root}, ${target()}, ${scope.text(value)});`);
};

const scroll: StepWriter = ({ page, locator, target, options: { direction, pixels } }) => {
  if (locator && direction === undefined) return [`await ${target()}.scrollIntoViewIfNeeded();`];
  const toEnd = direction === 'top' || direction === 'bottom';
  const backwards = direction === 'up' || direction === 'top' || direction === 'left';
  const distance = (toEnd ? TO_THE_END_PIXELS : (pixels ?? PAGE_SCROLL_PIXELS)) * (backwards ? -1 : 1);
  const deltas = direction === 'left' || direction === 'right' ? [distance, 0] : [0, distance];
  return [...(locator ? [`await ${target()}.hover();`] : []), `await ${page}.mouse.${callCode('wheel', ...deltas)};`];
};

const drop: StepWriter = (parts) => {
  const { scope, target, values, options } = parts;
  const entries = Object.entries(options.data ?? {}).map(
    ([kind, data]) => `${stringLiteral(kind)}: ${scope.text(data)}`,
  );
  const payload = {
    files: values.length > 0 && filesCode(parts),
    data: entries.length > 0 && `{ ${entries.join(', ')} }`,
  };
  return [`await ${target()}.${callCode('drop', objectCode(payload))};`];
};

const MEDIA_FEATURES = ['media', 'colorScheme', 'reducedMotion', 'forcedColors', 'contrast'];

const emulateMedia: StepWriter = ({ page, options: { media = {} } }) => {
  const features = Object.entries(media)
    .filter(([name]) => MEDIA_FEATURES.includes(name))
    .map(([name, value]) => [name, value === null ? 'null' : stringLiteral(value)]);
  return [`await ${page}.${callCode('emulateMedia', objectCode(Object.fromEntries(features)))};`];
};

const navigate: StepWriter = ({ scope, page, text, result }) => {
  const address = scope.text(text);
  // Playwright rejects a navigation that turns into a download.
  return [`await ${page}.goto(${address})${result.downloads?.length && !result.navigated ? '.catch(() => {})' : ''};`];
};

const orBody = ({ page, locator, target }: StepParts) => (locator ? target() : `${page}.locator('body')`);

const readText: StepWriter = (parts) => {
  const isField =
    /^(textbox|searchbox|spinbutton)$/.test(parts.locator?.role ?? '') &&
    /^(input|textarea)$/.test(parts.locator?.tag ?? 'input');
  return attach(parts, `await ${orBody(parts)}.${isField ? 'inputValue' : 'innerText'}()`);
};

const evaluate: StepWriter = (parts) => {
  const { scope, text } = parts;
  const value = `await ${orBody(parts)}.evaluate(${scope.helper('runScript')}, ${stringLiteral(text)})`;
  return attach(parts, `JSON.stringify((${value}) ?? null)`);
};

const screenshot: StepWriter = (parts) => {
  const { page, locator, target, options } = parts;
  const how = { path: outputPath(parts, 'png'), fullPage: !locator && options.fullPage && 'true' };
  return [`await ${locator ? target() : page}.${callCode('screenshot', objectCode(how))};`];
};

export const ACTION_WRITERS = {
  navigate,
  back: ({ page }) => [`await ${page}.goBack();`],
  forward: ({ page }) => [`await ${page}.goForward();`],
  reload: ({ page }) => [`await ${page}.reload();`],

  click,
  hover,
  drag,
  type,
  press: ({ page, locator, target, text }) => [
    `await ${locator ? target() : `${page}.keyboard`}.press(${stringLiteral(text)});`,
  ],
  select,
  set_checked: setChecked,
  set_slider: ({ scope, target, text }) => [`await ${scope.helper('setSlider')}(${target()}, ${scope.text(text)});`],
  scroll,
  upload: (parts) => [`await ${parts.target({ hidden: true })}.setInputFiles(${filesCode(parts)});`],
  drop,
  mouse_down: mouseButton('down'),
  mouse_up: mouseButton('up'),
  page_tool: () => {
    throw new WheelhouseError('failed_precondition', "It calls a page's tool, which a test's browser does not offer.", {
      next: 'Do that step with the tools that click and type, and save the routine again.',
    });
  },

  select_tab: ({ page }) => [`await ${page}.bringToFront();`],
  close_tab: ({ page }) => [`await ${page}.close();`],
  resize: ({ page, options: { width, height } }) =>
    width ? [`await ${page}.setViewportSize(${objectCode({ width, height })});`] : [],
  emulate_media: emulateMedia,

  wait: ({ page, options: { seconds = 0 } }) => [`await ${page}.waitForTimeout(${Math.round(seconds * 1000)});`],
  read: readText,
  read_text: readText,
  read_attribute: (parts) =>
    attach(parts, `(await ${parts.target()}.getAttribute(${stringLiteral(parts.text)})) ?? ''`),
  evaluate,
  screenshot,
  download: (parts) => attach(parts, `await (await ${parts.page}.request.get(${parts.page}.url())).body()`),
  save_pdf: (parts) => [`await ${parts.page}.pdf({ path: ${outputPath(parts, 'pdf')} });`],

  ask_human: ({ scope, page, text }) => [
    '// A person acts here. With --headed or --debug, the test waits until they resume it.',
    `test.info().annotations.push({ type: 'manual step', description: ${scope.text(text)} });`,
    `await ${page}.pause();`,
  ],
} satisfies Partial<Record<StepAction, StepWriter>>;
