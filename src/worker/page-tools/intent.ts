import { createHmac, randomBytes } from 'node:crypto';
import { shorten } from '../../base/text.ts';
import { quote } from '../../base/untrusted.ts';
import type { Intent } from '../../protocol/intent.ts';
import type { PageToolInput } from '../../protocol/page-tool-input.ts';
import type { ToolForm } from '../walker/tool-form.ts';
import type { PageTool } from './registry.ts';

const ACTION = 'browser_page_tool';
const MAX_ALTERNATIVES = 100;
// What is hashed can hold a password, and the hash is stored.
const FINGERPRINT_KEY = randomBytes(32);

/** `placeOrder` and `place_order` are both `place order`. */
const wordsOf = (name: string) => name.replace(/([a-z\d])([A-Z])/g, '$1 $2').replace(/[_.-]+/g, ' ');

/** A page's tool does what its controls do, so rules on those hold for it too. */
function alternativesTo(tool: PageTool, input: PageToolInput, form: ToolForm | undefined): Intent['alternatives'] {
  const quoted = (name: string) => quote(shorten(name, 80));
  const words = wordsOf(tool.name);
  const buttons = tool.annotations?.autosubmit ? (form?.buttons ?? []) : [];
  const fields = form?.fields.filter(({ name }) => Object.hasOwn(input, name)) ?? [];
  return [
    { action: ACTION, name: words, note: '' },
    { action: 'browser_click', name: words, note: 'which counts as a click', anyTarget: true },
    ...buttons.map((name) => ({ action: 'browser_click', name, note: `which presses ${quoted(name)}` })),
    ...fields.map(({ label, action }) => ({
      action,
      name: label,
      note: `which fills ${quoted(label)}`,
      anyTarget: true,
    })),
  ].slice(0, MAX_ALTERNATIVES);
}

interface Planned {
  tool: PageTool;
  form: ToolForm | undefined;
  /** Without its passwords. */
  input: PageToolInput;
  pageUrl: string;
}

export function intentOf({ tool, form, input, pageUrl }: Planned): Intent {
  const { name, label, description, inputSchema, annotations, document } = tool;
  const meaning = JSON.stringify([document.key, name, description, inputSchema, annotations, form?.meaning]);
  return {
    action: ACTION,
    sentence: `Call the page's tool ${quote(shorten(label, 150))}`,
    content: JSON.stringify(input, null, 2),
    ...(!document.isTop && /^https?:/.test(document.url) && { url: document.url, pageUrl }),
    target: {
      name,
      role: 'tool',
      fingerprint: createHmac('sha256', FINGERPRINT_KEY).update(meaning).digest('base64url'),
    },
    alternatives: alternativesTo(tool, input, form),
  };
}
