import type { ToolResult } from './tool.ts';

/** Adds a line of the hub's own to a result: to its text, and under `key` to its data. */
export function withNotice(result: ToolResult, key: string, line: string, where: 'before' | 'after'): ToolResult {
  if ('json' in result) return { ...result, json: { ...result.json, [key]: line } };
  const text = where === 'before' ? `${line}\n${result.text}` : `${result.text}\n${line}`;
  return { ...result, text, data: { ...result.data, [key]: line } };
}
