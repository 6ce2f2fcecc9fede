import { FlattenMap, originalPositionFor, type TraceMap, traceSegment } from '@jridgewell/trace-mapping';
import { z } from 'zod';

/** In a script's own text. Both count from 0. */
export interface Offset {
  line: number;
  column: number;
}

export interface ParsedMap {
  /** Its line and column count from 1. */
  find(offset: Offset): { source: string; line: number; column: number } | undefined;
  /** What the author called the function that is now `name` and has `offset` in it, as far as the map says. */
  functionName(name: string, offset: Offset): string;
}

/** The decoder makes an array for each line, so a few bytes could otherwise ask for gigabytes. */
const MAX_LINES = 1_000_000;

function lineCount(mappings: string): number {
  let count = 1;
  for (let at = mappings.indexOf(';'); at >= 0; at = mappings.indexOf(';', at + 1)) count++;
  return count;
}

const plainMapSchema = z.looseObject({
  version: z.literal(3),
  sources: z.array(z.string().nullable()),
  names: z.array(z.string()).default([]),
  mappings: z.string().refine((mappings) => lineCount(mappings) <= MAX_LINES),
});

const sectionSchema = z.object({
  offset: z.object({ line: z.int().min(0).max(MAX_LINES), column: z.int().min(0) }),
  map: plainMapSchema,
});

const mapSchema = z.union([plainMapSchema, z.object({ version: z.literal(3), sections: z.array(sectionSchema) })]);

/** Matches the name where a function, class or method gets it. */
function definitionsOf(identifier: string): RegExp {
  const name = `(?<![\\w$])${identifier.replaceAll('$', '\\$')}(?![\\w$])`;
  const value = String.raw`(?:async\s*)?(?:function\b|class\b|(?:\([^()]{0,300}\)|[\w$]{1,100})\s*=>)`;
  const declared = String.raw`(?<=\b(?:function\s?\*?|class)\s?)`;
  return new RegExp(String.raw`${name}(?=\s*[=:]\s*${value}|\([^()]{0,300}\)\s*\{)|${declared}${name}`, 'g');
}

/** How far before a position its function may begin. */
const MAX_FUNCTION_LENGTH = 100_000;

function nameFinder(map: TraceMap, text: string): ParsedMap['functionName'] {
  const lineStarts = [0, ...Array.from(text.matchAll(/\r\n?|[\n\u2028\u2029]/g), (end) => end.index + end[0].length)];
  function originalOf(name: string, { line, column }: Offset): string | undefined {
    if (!/^[\w$]{1,100}$/.test(name)) return undefined;
    const position = (lineStarts[line] ?? 0) + column;
    const from = Math.max(0, position - MAX_FUNCTION_LENGTH);
    // A profile's position is the start of the parameters, so what marks a definition can lie after it.
    const matches = [...text.slice(from, position + 400).matchAll(definitionsOf(name))];
    const nearest = matches.findLast(({ index }) => from + index <= position);
    if (!nearest) return undefined;
    const at = from + nearest.index;
    const atLine = lineStarts.findLastIndex((start) => start <= at);
    const atColumn = at - (lineStarts[atLine] ?? 0);
    const [mappedColumn, , , , nameIndex] = traceSegment(map, atLine, atColumn) ?? [];
    return mappedColumn === atColumn && nameIndex !== undefined ? map.names[nameIndex] : undefined;
  }
  // A stack trace names a method after its class.
  return (name, offset) => name.replace(/^[\w$]+|(?<=\.)[\w$]+$/g, (part) => originalOf(part, offset) ?? part);
}

/** Throws if `json` is no source map. `text` is the script's. */
export function parseMap(json: string, base: string, text = ''): ParsedMap {
  // Servers may put a first line in front, so that the map cannot be run as a script.
  const data = mapSchema.parse(JSON.parse(json.replace(/^\ufeff?(\)\]\}'.*)?/, '')));
  const map = new FlattenMap(data as ConstructorParameters<typeof FlattenMap>[0], base);
  return {
    find({ line, column }) {
      const found = originalPositionFor(map, { line: line + 1, column });
      return found.source ? { source: found.source, line: found.line, column: found.column + 1 } : undefined;
    },
    functionName: nameFinder(map, text),
  };
}
