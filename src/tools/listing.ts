import { z } from 'zod';
import type { Caller } from '../accounts/caller.ts';
import { WheelhouseError } from '../base/errors.ts';
import { nearest, shorten } from '../base/text.ts';
import { hasRole, TOOLSETS, type Toolset, toolsetSchema } from '../protocol/access.ts';
import type { Tool } from './tool.ts';

export type InputSchema = { type: 'object'; [keyword: string]: unknown };

const schemas = new WeakMap<Tool, InputSchema>();

/** The schema that clients see, built once and without the noise that would cost every agent tokens. */
export function inputSchemaOf(tool: Tool): InputSchema {
  const known = schemas.get(tool);
  if (known) return known;
  const listed = Object.entries(tool.input.shape).filter(([name]) => !tool.unlistedArguments?.includes(name));
  const { $schema: _, ...schema } = z.toJSONSchema(z.object(Object.fromEntries(listed)), {
    io: 'input',
    override({ jsonSchema }) {
      // A wrong length gets a clear error; stating each bound in advance helps no model.
      delete jsonSchema.minLength;
      delete jsonSchema.maxLength;
      delete jsonSchema.propertyNames;
      // Strict clients take an empty schema for a mistake; this means the same.
      if (JSON.stringify(jsonSchema.additionalProperties) === '{}') jsonSchema.additionalProperties = true;
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
    },
  });
  const built: InputSchema = { ...schema, type: 'object' };
  schemas.set(tool, built);
  return built;
}

/** Reads a list such as `core,unified`. */
export function parseToolsets(text: string): Toolset[] {
  const names = text.split(',').map((name) => name.trim().toLowerCase());
  return names.filter(Boolean).map((name) => {
    const parsed = toolsetSchema.safeParse(name);
    if (parsed.success) return parsed.data;
    throw new WheelhouseError('invalid_argument', `There is no toolset ${JSON.stringify(shorten(name, 100))}.`, {
      next: `The toolsets are ${TOOLSETS.join(', ')}.`,
    });
  });
}

/** The tools of those toolsets that the caller may call. */
export function toolsFor(catalogue: readonly Tool[], caller: Caller, toolsets: readonly Toolset[]): Tool[] {
  return catalogue.filter(
    (tool) =>
      !tool.unlisted &&
      hasRole(caller.account.role, tool.leastRole) &&
      tool.toolsets.some((set) => toolsets.includes(set) && caller.toolsets.includes(set)),
  );
}

export function findTool(catalogue: readonly Tool[], caller: Caller, name: string): Tool {
  const plainName = name.replaceAll('.', '_');
  const tool = catalogue.find((candidate) => candidate.name === plainName);
  if (tool) return tool;
  const names = toolsFor(catalogue, caller, TOOLSETS).map((candidate) => candidate.name);
  const meant = nearest(plainName, names);
  throw new WheelhouseError('not_found', `There is no tool ${JSON.stringify(shorten(name, 100))}.`, {
    next: `${meant ? `Did you mean ${meant}? ` : ''}List the tools to see them all.`,
  });
}
