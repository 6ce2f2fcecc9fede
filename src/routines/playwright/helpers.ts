interface Helper {
  /** What it needs, by module. */
  imports?: Record<string, string[]>;
  code: string;
}

const PLAYWRIGHT = '@playwright/test';

/** Functions that an exported test may call. The file gets those that it uses, and so needs nothing but Playwright. */
export const HELPERS = {
  missing: {
    code: `function missing(variable: string): never {
  throw new Error(\`Set the environment variable \${variable}.\`);
}`,
  },

  escapeRegExp: {
    code: String.raw`function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}`,
  },

  words: {
    code: String.raw`/** Matches the text, but not as part of a longer word or number: "Order 104" is not in "Order 1042". */
function words(text: string): RegExp {
  const escaped = text.trim().replace(/[\\^$.*+?()[\]{}|]/g, '\\$&').replace(/\s+/g, '\\s*');
  const end = /\d$/.test(escaped) ? '(?!\\d)' : '(?![a-z\\d])';
  return new RegExp((/^\d/.test(escaped) ? '(?<!\\d)' : '(?<![A-Za-z])') + escaped + end);
}`,
  },

  column: {
    code: `/** Within a row, selects the cell that is under this header. */
function column(header: string): string {
  const text = \`concat("", "\${header.replaceAll('"', \`", '"', "\`)}")\`;
  const table = 'ancestor::*[self::table or @role="table" or @role="grid" or @role="treegrid"][1]';
  return \`xpath=*[count((\${table}//*[self::th or @role="columnheader"][normalize-space()=\${text}])[1]/preceding-sibling::*) + 1]\`;
}`,
  },

  openShadowRoots: {
    code: `/** Runs in each page before its own scripts, since Playwright cannot look into a closed shadow root. */
function openShadowRoots(): void {
  const { attachShadow } = Element.prototype;
  Element.prototype.attachShadow = function (this: Element, options: ShadowRootInit) {
    return attachShadow.call(this, { ...options, mode: 'open' });
  };
}`,
  },

  setSlider: {
    imports: { [PLAYWRIGHT]: ['type Locator'] },
    code: `/** Moves a slider that the page draws with the arrow keys, until it has reached the value. */
async function setSlider(slider: Locator, value: string): Promise<void> {
  const distance = async () => Number(value) - Number(await slider.getAttribute('aria-valuenow'));
  const direction = Math.sign(await distance());
  while ((await distance()) * direction > 0) await slider.press(direction > 0 ? 'ArrowRight' : 'ArrowLeft');
}`,
  },

  watchRequests: {
    imports: { [PLAYWRIGHT]: ['type BrowserContext'] },
    code: `/** Gives a function that waits, for 5 s at most, until the pages' requests are answered. */
function watchRequests(context: BrowserContext): () => Promise<void> {
  const pending = new Set<unknown>();
  context.on('request', (request) => pending.add(request));
  context.on('requestfinished', (request) => pending.delete(request));
  context.on('requestfailed', (request) => pending.delete(request));
  return async () => {
    const end = Date.now() + 5000;
    do await new Promise((resolve) => setTimeout(resolve, 250));
    while (pending.size > 0 && Date.now() < end);
    pending.clear();
  };
}`,
  },

  nthEvent: {
    imports: { [PLAYWRIGHT]: ['type Dialog', 'type Download', 'type Page'] },
    code: `/** For an action that sets off several of a kind. */
function nthEvent<Event extends Dialog | Download | Page>(source: object, name: string, nth: number): Promise<Event> {
  let seen = 0;
  return Reflect.get(source, 'waitForEvent').call(source, name, () => ++seen === nth);
}`,
  },

  chooseOption: {
    imports: { [PLAYWRIGHT]: ['type FrameLocator', 'type Locator', 'type Page'] },
    code: `/** Chooses in a list that the page draws. It may be open already, or show an option only once that is searched for. */
async function chooseOption(root: Page | FrameLocator, list: Locator, name: string): Promise<void> {
  const byRole = root.getByRole('option', { name, exact: true });
  const byText = root.getByText(name, { exact: true }).filter({ visible: true }).last();
  if (!(await byRole.first().isVisible())) await list.click();
  await byRole.or(byText).first().waitFor({ timeout: 1000 }).catch(() => list.page().keyboard.type(name));
  await byRole.or(byText).first().waitFor();
  await ((await byRole.count()) > 0 ? byRole.first() : byText).click();
}`,
  },

  showsText: {
    imports: { [PLAYWRIGHT]: ['type Page'] },
    code: `/** Looks into every frame. */
async function showsText(page: Page, text: string): Promise<boolean> {
  const counts = page.frames().map((frame) => frame.getByText(text).filter({ visible: true }).count().catch(() => 0));
  return (await Promise.all(counts)).some((count) => count > 0);
}`,
  },

  consoleProblems: {
    imports: { [PLAYWRIGHT]: ['type Page'] },
    code: `/** What the page has thrown, or logged with one of these types, since it loaded. */
async function consoleProblems(page: Page, types: string[], ignored: string[] = []): Promise<string[]> {
  const since = { filter: 'since-navigation' } as const;
  const logged = (await page.consoleMessages(since))
    .filter((message) => types.includes(message.type()) && !message.location().url.endsWith('/favicon.ico'))
    .map((message) => message.text());
  const thrown = (await page.pageErrors(since)).map((error) => \`Uncaught \${error.stack || error.message}\`);
  return [...logged, ...thrown].filter((text) => !ignored.some((part) => text.includes(part)));
}`,
  },

  file: {
    imports: { 'node:fs': ['existsSync', 'writeFileSync'], 'node:path': ['basename', 'dirname', 'resolve'] },
    code: `/** The path of a file that this test has downloaded, that is in FILES, or that lies beside this file. */
function file(name: string): string {
  const own = test.info().outputPath(basename(name));
  const base64 = FILES.get(name);
  if (base64 !== undefined && !existsSync(own)) writeFileSync(own, base64, 'base64');
  return existsSync(own) ? own : resolve(dirname(test.info().file), name);
}`,
  },

  selectText: {
    code: `/** Runs in the page. Selects the text within a field or an editor. */
function selectText(field: HTMLElement, text: string): void {
  field.focus();
  if (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) {
    const start = field.value.indexOf(text);
    if (start >= 0) return field.setSelectionRange(start, start + text.length);
  } else {
    getSelection()?.collapse(field, 0);
    if (Reflect.get(window, 'find').call(window, text, true)) return;
  }
  throw new Error(\`The field does not hold "\${text}".\`);
}`,
  },

  runScript: {
    code: String.raw`/** Runs in the page. The script is a function, an expression or statements. */
function runScript(element: Element, script: string): unknown {
  let program = '(' + script.trim().replace(/;$/, '') + '\n)';
  try {
    new Function(program);
  } catch {
    program = '{' + script + '\n}';
  }
  const value = globalThis.eval(program);
  return typeof value === 'function' ? value(element) : value;
}`,
  },

  oneTimeCode: {
    imports: { 'node:crypto': ['createHmac'] },
    code: `/** The present code (RFC 6238) for a set-up key or an otpauth:// address. */
function oneTimeCode(seed: string): string {
  const given = seed.startsWith('otpauth:') ? new URL(seed).searchParams : new URLSearchParams({ secret: seed });
  const bits = [...(given.get('secret') ?? '').toUpperCase().replace(/[^A-Z2-7]/g, '')]
    .map((letter) => 'ABCDEFGHIJKLMNOPQRSTUVWXYZ234567'.indexOf(letter).toString(2).padStart(5, '0'))
    .join('');
  const key = Buffer.from((bits.match(/.{8}/g) ?? []).map((byte) => Number.parseInt(byte, 2)));
  const counter = Buffer.alloc(8);
  counter.writeUInt32BE(Math.floor(Date.now() / 1000 / Number(given.get('period') ?? 30)), 4);
  const hash = createHmac(given.get('algorithm') ?? 'SHA1', key).update(counter).digest();
  const digits = Number(given.get('digits') ?? 6);
  const number = hash.readUInt32BE(hash.readUInt8(hash.length - 1) & 0xf) & 0x7fffffff;
  return String(number % 10 ** digits).padStart(digits, '0');
}`,
  },
} satisfies Record<string, Helper>;

export type HelperName = keyof typeof HELPERS;

export function importLines(used: readonly HelperName[], fromPlaywright: string[]): string[] {
  const helpers: Helper[] = used.map((name) => HELPERS[name]);
  const names = new Map([[PLAYWRIGHT, new Set([...fromPlaywright, 'test'])]]);
  for (const [module, wanted] of helpers.flatMap(({ imports = {} }) => Object.entries(imports))) {
    names.set(module, new Set([...(names.get(module) ?? []), ...wanted]));
  }
  return [...names].map(([module, wanted]) => `import { ${[...wanted].join(', ')} } from '${module}';`);
}
