import { z } from 'zod';
import { WheelhouseError } from '../../base/errors.ts';
import { nearest, shorten } from '../../base/text.ts';
import { describeIssues } from '../arguments.ts';
import { listedArguments } from '../listing.ts';
import { withOwnArgumentNames } from '../other-names.ts';
import type { Tool } from '../tool.ts';

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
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
