import { z } from 'zod';
import { WheelhouseError } from '../base/errors.ts';
import { nearest, shorten } from '../base/text.ts';
import type { Tool } from './tool.ts';

const MAX_ISSUES = 5;

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Names the field and the rule, and never repeats a value. */
export function describeIssues(error: z.ZodError): string {
  const issues = error.issues.slice(0, MAX_ISSUES).map(({ path, message }) => {
    const rule = /received undefined$/.test(message) ? 'is required' : shorten(message, 300);
    return path.length > 0 ? `${shorten(path.join('.'), 100)}: ${rule}` : rule;
  });
  return `${issues.join('; ')}.`;
}

export function parseArguments(tool: Tool, given: unknown): Record<string, unknown> {
  const accepted = Object.keys(tool.input.shape);
  const valid = accepted.filter((name) => !tool.unlistedArguments?.includes(name));
  const refuse = (message: string, hint = '') =>
    new WheelhouseError('invalid_argument', message, {
      next: `${hint}${tool.name} takes ${valid.join(', ') || 'no arguments'}.`,
      details: { valid_arguments: valid },
    });

  const written = given ?? {};
  if (!isRecord(written)) throw refuse('Arguments must be an object.');
  const args = { ...written };
  for (const [older, present] of Object.entries(tool.olderArguments ?? {})) {
    if (older in args) args[present] ??= args[older];
    delete args[older];
  }
  const unknown = Object.keys(args).find((name) => !accepted.includes(name));
  if (unknown !== undefined) {
    const meant = nearest(unknown, valid);
    throw refuse(`Unknown argument ${JSON.stringify(shorten(unknown, 100))}.`, meant && `Did you mean ${meant}? `);
  }
  // Models in strict mode send null for each argument that they leave out.
  const takesNull = (name: string) => z.safeParse(tool.input.shape[name], null).success;
  const meant = Object.entries(args).filter(([name, value]) => value !== null || takesNull(name));
  const parsed = tool.input.safeParse(Object.fromEntries(meant));
  if (!parsed.success) throw refuse(describeIssues(parsed.error));
  return parsed.data;
}

/** A flat schema cannot say which arguments each action needs. */
export function needed<Value>(value: Value | undefined, name: string, action: string): Value {
  if (value !== undefined) return value;
  throw new WheelhouseError('invalid_argument', `The action ${action} needs \`${name}\`.`, {
    next: `Add \`${name}\`.`,
  });
}
