// Turns the words of a command line into a tool's arguments, by the schema that the hub lists for it.
import { WheelhouseError } from '../../base/errors.ts';
import { fromJsonText } from '../../base/json-text.ts';
import { isOwnFlag, needsValue, splitFlag } from './own-flags.ts';

export interface Schema {
  type?: string;
  description?: string;
  enum?: unknown[];
  default?: unknown;
  items?: Schema;
  properties?: Record<string, Schema>;
  required?: string[];
}

type Args = Record<string, unknown>;

const plain = (name: string) => name.replace(/[-_]/g, '').toLowerCase();

/** `fullPage` is `--full-page`, and `tab_id` is `--tab-id`. A plug-in's `seat` is `--arg-seat`, since `--seat` is taken. */
export function flagOf(name: string): string {
  const words = name
    .replaceAll('_', '-')
    .replace(/(?<=.)[A-Z]/g, '-$&')
    .toLowerCase();
  return isOwnFlag(`--${words}`) ? `--arg-${words}` : `--${words}`;
}

/** The argument that a flag stands for. The hub judges one that it does not list, and suggests the nearest. */
function argumentOf(flag: string, { properties = {} }: Schema): string {
  const named = (wanted: string) => Object.keys(properties).find((name) => plain(name) === wanted);
  const listed = named(plain(flag)) ?? named(`${plain(flag)}id`) ?? named(plain(flag.replace(/^--arg-/, '')));
  return listed ?? flag.slice(2).replaceAll('-', '_');
}

/** Text stays as typed, so that `007` and `true` can go into a field. The hub refuses a value of the wrong type. */
function typed(text: string, schema: Schema | undefined): unknown {
  return !schema || schema.type === 'string' ? text : fromJsonText(text);
}

function assign(args: Args, name: string, text: string, schema: Schema | undefined): void {
  if (schema?.type === 'array') {
    const whole = fromJsonText(text);
    args[name] = [args[name] ?? [], Array.isArray(whole) ? whole : [typed(text, schema.items)]].flat();
    return;
  }
  if (name in args) {
    throw new WheelhouseError('invalid_argument', `${flagOf(name)} is given twice.`, { next: 'Give it once.' });
  }
  args[name] = typed(text, schema);
}

/** Flags become arguments. Other words, and all after `--`, are left over. */
function takeFlags(words: string[], tool: Schema): { args: Args; leftOver: string[] } {
  const args: Args = Object.create(null);
  const leftOver: string[] = [];
  const queue = [...words];
  for (let word = queue.shift(); word !== undefined; word = queue.shift()) {
    if (word === '--') leftOver.push(...queue.splice(0));
    else if (!word.startsWith('--')) leftOver.push(word);
    else {
      const [flag, attached] = splitFlag(word);
      const name = argumentOf(flag, tool);
      const schema = tool.properties?.[name];
      const [next] = queue;
      const isBare = schema
        ? schema.type === 'boolean' && next !== 'true' && next !== 'false'
        : next === undefined || next.startsWith('--');
      assign(args, name, attached ?? (isBare ? 'true' : (queue.shift() ?? needsValue(flag))), schema);
    }
  }
  return { args, leftOver };
}

/** `usage` names the arguments that may be given without a flag, as in `<target> <values...>`. */
export function parseToolArguments(words: string[], tool: Schema, usage = ''): Args {
  const { args, leftOver } = takeFlags(words, tool);
  for (const [, name = '', many] of usage.matchAll(/(\w+)(\.\.\.)?/g)) {
    if (name in args && !many) continue;
    for (const text of leftOver.splice(0, many ? leftOver.length : 1))
      assign(args, name, text, tool.properties?.[name]);
  }
  if (leftOver.length === 0) return args;
  // The word itself may be a password.
  throw new WheelhouseError('invalid_argument', 'There are more words than this command takes.', {
    next: `It takes ${usage ? `${usage}, then ` : ''}flags as --NAME VALUE. Put text with spaces in quotes. --help lists the flags.`,
  });
}
