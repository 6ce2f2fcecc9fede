// Text from a page or a routine enters generated code only through these functions.

const SHORT_ESCAPES: Record<string, string> = { '\n': '\\n', '\r': '\\r', '\t': '\\t' };
/** What would end a line, hide from a reader, or not survive UTF-8. */
const UNPRINTABLE = /[\p{Cc}\p{Cf}\p{Cs}\u2028\u2029]/gu;

const unicodeEscapes = (text: string) =>
  text.replace(/[\s\S]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);

const withEscapes = (text: string) =>
  text.replace(UNPRINTABLE, (found) => SHORT_ESCAPES[found] ?? unicodeEscapes(found));

export const stringLiteral = (text: string) => `'${withEscapes(text.replace(/['\\]/g, '\\$&'))}'`;

/** For the text between the backticks of a template literal. */
export const templateText = (text: string) => withEscapes(text.replace(/[`\\]|\$(?=\{|$)/g, '\\$&'));

/** For text between the slashes of a regular expression. */
export const regExpText = (text: string) => withEscapes(text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&'));

/** Such as `{ exact: true }`, from each option's code. Those that are undefined or false are left out. */
export function objectCode(options: Record<string, string | number | false | undefined>): string | undefined {
  const given = Object.entries(options).filter(([, code]) => code !== undefined && code !== false);
  return given.length > 0 ? `{ ${given.map(([name, code]) => `${name}: ${code}`).join(', ')} }` : undefined;
}

export function callCode(name: string, ...args: (string | number | undefined)[]): string {
  return `${name}(${args.filter((code) => code !== undefined).join(', ')})`;
}
