import { WheelhouseError } from '../../base/errors.ts';
import { fromJsonText } from '../../base/json-text.ts';
import { nearest, shorten } from '../../base/text.ts';
import { describeIssues } from '../arguments.ts';
import { listedArguments } from '../listing.ts';
import { withOwnArgumentNames } from '../other-names.ts';
import type { Tool } from '../tool.ts';

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Arguments that an MCP client adds to every tool for its own use, and then sends on. */
const CLIENTS_OWN = ['wait_for_previous'];

/** A value may be JSON text inside JSON text, but not without end. */
const MAX_REPAIRS = 4;

const valueAt = (args: object, path: PropertyKey[]) => path.reduce<unknown>((outer, step) => Object(outer)[step], args);

/**
 * Repairs a value that the schema refused, if the model only encoded it differently: `null` for an omitted argument, as
 * strict modes require, or a number, boolean, list or object as a JSON string.
 */
function repair(args: object, path: PropertyKey[]): boolean {
  const key = path.at(-1);
  const holder = valueAt(args, path.slice(0, -1));
  if (key === undefined || typeof holder !== 'object' || holder === null) return false;
  const value: unknown = Reflect.get(holder, key);
  if (value === null && isRecord(holder)) return Reflect.deleteProperty(holder, key);
  const meant = typeof value === 'string' ? fromJsonText(value) : value;
  return meant !== value && Reflect.set(holder, key, meant);
}

/** Stage 1: turns what the client sent into the tool's own arguments. */
export function parseArguments(tool: Tool, given: unknown): Record<string, unknown> {
  const accepted = Object.keys(tool.input.shape);
  const valid = listedArguments(tool);
  const refuse = (message: string, hint = '') =>
    new WheelhouseError('invalid_argument', message, {
      next: `${hint}${tool.name} takes ${valid.join(', ') || 'no arguments'}.`,
      details: { valid_arguments: valid },
    });

  const written = given ?? {};
  if (!isRecord(written)) throw refuse('Arguments must be an object.');
  const args = withOwnArgumentNames(tool.name, written);
  const unknown = Object.keys(args).find((name) => !accepted.includes(name) && !CLIENTS_OWN.includes(name));
  if (unknown !== undefined) {
    const meant = nearest(unknown, valid);
    throw refuse(`Unknown argument ${JSON.stringify(shorten(unknown, 100))}.`, meant && `Did you mean ${meant}? `);
  }
  for (let repairs = 0; ; repairs++) {
    const parsed = tool.input.safeParse(args);
    if (parsed.success) return parsed.data;
    const misspelt = parsed.error.issues.filter(
      ({ code, path }) => code === 'invalid_type' || valueAt(args, path) === null,
    );
    const repaired = repairs < MAX_REPAIRS && misspelt.filter(({ path }) => repair(args, path)).length > 0;
    if (!repaired) throw refuse(describeIssues(parsed.error));
  }
}
