import { z } from 'zod';
import type { Caller } from '../accounts/caller.ts';
import type { Effect } from '../protocol/call-details.ts';
import type { Tool } from './tool.ts';

type InputSchema = { type: 'object'; [keyword: string]: unknown };

/**
 * The keywords that every major model API takes. One that an API does not know fails the whole request, so the rest
 * are left out of the list. They are still checked, and a wrong value gets a clear error.
 */
const PORTABLE_KEYWORDS = new Set([
  ...['type', 'description', 'default', 'enum', 'anyOf', 'minimum', 'maximum'],
  ...['properties', 'required', 'additionalProperties', 'items', 'minItems', 'maxItems'],
]);

const schemas = new WeakMap<Tool, InputSchema>();

export const listedArguments = ({ input }: Tool): string[] =>
  Object.keys(input.shape).filter((name) => !z.globalRegistry.get(input.shape[name])?.unlisted);

/** The schema that clients see, built once and without the noise that would cost every agent tokens. */
export function inputSchemaOf(tool: Tool): InputSchema {
  const known = schemas.get(tool);
  if (known) return known;
  const listed = listedArguments(tool).map((name) => [name, tool.input.shape[name]]);
  const { $schema: _, ...schema } = z.toJSONSchema(z.object(Object.fromEntries(listed)), {
    io: 'input',
    override({ jsonSchema }) {
      const { exclusiveMinimum, multipleOf, type } = jsonSchema;
      if (typeof exclusiveMinimum === 'number') jsonSchema.minimum = exclusiveMinimum + Number(type === 'integer');
      if (multipleOf === 1) jsonSchema.type = 'integer';
      if (jsonSchema.const !== undefined) jsonSchema.enum = [jsonSchema.const];
      if (jsonSchema.oneOf) jsonSchema.anyOf = jsonSchema.oneOf;
      for (const keyword of Object.keys(jsonSchema)) if (!PORTABLE_KEYWORDS.has(keyword)) delete jsonSchema[keyword];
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

/** A tool as one caller sees it. A caller that may only read is shown only the actions that read. */
export function describeTool(tool: Tool, { readOnly }: Caller): { effect: Effect; inputSchema: InputSchema } {
  const inputSchema = inputSchemaOf(tool);
  if (!readOnly) return { effect: tool.access.effect, inputSchema };
  const { action } = tool.input.shape;
  if (!(action instanceof z.ZodEnum) || !tool.access.effectOf) return { effect: 'read', inputSchema };
  const reading = action.options.filter((option) => tool.access.effectOf?.({ action: option }) === 'read');
  const properties = { ...Object(inputSchema.properties), action: { type: 'string', enum: reading } };
  return { effect: 'read', inputSchema: { ...inputSchema, properties } };
}
