import { beforeAll, expect, test } from 'vitest';
import { setUpRig } from './rig.ts';

const rig = setUpRig();
let agent: typeof rig.agent;

const CONTROLS = '<button>Go</button><input aria-label="Name"><select><option>One</option></select>';
const served = (type, body) => (_request, response) => void response.setHeader('content-type', type).end(body);
/** A form's fields hide the form's own properties of the same names, in every world. */
const CLOBBERED = `parentNode parentElement children childNodes firstChild firstElementChild nextSibling nextElementSibling
  shadowRoot assignedSlot ownerDocument nodeType nodeName localName tagName id style attributes classList textContent
  innerText elements action getAttribute hasAttribute matches closest contains querySelector querySelectorAll
  getRootNode getBoundingClientRect getClientRects checkVisibility isConnected scrollTop scrollHeight clientHeight`;

const PAGES = {
  'an XML document': served('application/xml', '<feed><button>Go</button><input/></feed>'),
  'an SVG document': served('image/svg+xml', '<svg xmlns="http://www.w3.org/2000/svg"><text y="20">Go</text></svg>'),
  'a document without a root': '<script>document.documentElement.remove()</script>',
  'a form whose fields are named like its properties': `<form>${CONTROLS}${CLOBBERED.split(/\s+/)
    .map((name) => `<input name="${name}" size="1">`)
    .join('')}</form>`,
  'a page without built-ins': `${CONTROLS}<script>for (const name of ['eval', 'JSON', 'Promise', 'Array', 'Map', 'Object'])
    window[name] = undefined</script>`,
  'a sandboxed page': (_request, response) => {
    response.setHeader('content-security-policy', 'sandbox');
    return CONTROLS;
  },
  'text with half a character': `${CONTROLS}<script>document.title = document.querySelector('button').textContent = '\\ud83d\\0'</script>`,
};

const CALLS = [
  ['snapshot', {}],
  ['read', {}],
  ['find', { text: 'Go' }],
  ['click', { target: 'button' }],
  ['type', { target: '[aria-label=Name]', text: 'Ada' }],
  ['select_option', { target: 'select', values: ['One'] }],
  ['press_key', { key: 'End' }],
  ['take_screenshot', { fullPage: true }],
  ['evaluate', { function: '() => [document.title]' }],
  ['files', { action: 'save_page' }],
  ['localstorage_list', {}],
] as const;

beforeAll(async () => {
  agent = await rig.hub.connect({ tools: 'core,storage' });
});

test.each(Object.entries(PAGES))('no tool fails with an internal error on %s', async (_what, page) => {
  const internal = [];
  for (const [tool, args] of [['navigate', { url: rig.site.page(page) }], ...CALLS]) {
    const { text } = await agent.call(`browser_${tool}`, args);
    if (text.startsWith('Error internal')) internal.push(tool);
  }
  expect(internal).toEqual([]);
});

test("a link within its page is found again on another record's page, but not one to another place", async () => {
  const page = rig.site.page('<a href="#items">Items</a>');
  const saved = (hash) => {
    const href = `${new URL(page).pathname}?order=17${hash}`;
    return { target: `locator=${JSON.stringify({ role: 'link', name: 'Items', href })}` };
  };
  await rig.agent.ok('browser_navigate', { url: `${page}?order=18` });
  expect(await rig.agent.fails('browser_click', saved('#notes'))).toContain('not_found');
  expect(await rig.agent.ok('browser_click', saved('#items'))).toContain('?order=18#items');
});
