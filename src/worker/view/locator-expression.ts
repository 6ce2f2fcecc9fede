// Reads `getByRole('button', { name: 'Pay' }).first()` as data. No part of it is ever run as code.
import type { Frame, Locator } from 'playwright-core';

const METHODS = /^(getBy(Role|Text|Label|Placeholder|AltText|Title|TestId)|locator|filter|first|last|nth)$/;
const START = /^\s*(?:page\.)?(getBy[A-Z]\w+|locator)\(/;
const TOKEN = /\s*('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|\/(?:[^/\\]|\\.)+\/[a-z]*|-?\d+|\w+|[(){},.:])\s*/gy;

export const isLocatorExpression = (text: string) => START.test(text);

/** Throws if the expression is anything but a chain of Playwright's locator methods with literal arguments. */
export function locatorFrom(frame: Frame, expression: string): Locator {
  const source = expression.replace(/^\s*page\./, '');
  const found = [...source.matchAll(TOKEN)];
  if (found.reduce((length, [text]) => length + text.length, 0) !== source.length) throw new Error('unexpected text');
  const tokens = found.map(([, token = '']) => token);

  const skips = (token: string) => tokens[0] === token && tokens.shift() !== undefined;
  function expect(token: string): void {
    if (!skips(token)) throw new Error(`expected ${token}`);
  }

  function listUntil<T>(end: string, item: () => T): T[] {
    const items: T[] = [];
    while (!skips(end)) {
      items.push(item());
      if (tokens[0] !== end) expect(',');
    }
    return items;
  }

  function property(): [string, unknown] {
    const key = (tokens.shift() ?? '').replace(/^['"]|['"]$/g, '');
    expect(':');
    return [key, value()];
  }

  function value(): unknown {
    if (METHODS.test(tokens[0] ?? '')) return chain();
    const token = tokens.shift() ?? '';
    if (token === '{') return Object.fromEntries(listUntil('}', property));
    if (token === 'true' || token === 'false') return token === 'true';
    if (/^-?\d/.test(token)) return Number(token);
    if (/^['"]/.test(token)) return token.slice(1, -1).replace(/\\(.)/g, (_, sign) => (sign === 'n' ? '\n' : sign));
    const end = token.lastIndexOf('/');
    if (end > 0) return new RegExp(token.slice(1, end), token.slice(end + 1));
    throw new Error(`unexpected ${token || 'end'}`);
  }

  function chain(): Locator {
    let subject: Frame | Locator = frame;
    do {
      const method = tokens.shift() ?? '';
      const call: unknown = METHODS.test(method) && Reflect.get(subject, method);
      if (typeof call !== 'function') throw new Error(`${method} is not a locator method`);
      expect('(');
      subject = call.apply(subject, listUntil(')', value));
    } while (skips('.'));
    return subject as Locator;
  }

  const locator = chain();
  if (tokens.length > 0) throw new Error(`unexpected ${tokens[0]}`);
  return locator;
}
