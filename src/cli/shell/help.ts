import type { Command } from 'commander';
import type { ResponseOf } from '../../protocol/api/endpoint.ts';
import type { listTools } from '../../protocol/api/tools.ts';
import { addCommand, table } from '../command.ts';
import { OWN_FLAGS } from './own-flags.ts';
import { SHORT_FORMS } from './short-forms.ts';
import { flagOf, type Schema } from './tool-arguments.ts';

export type ListedTool = ResponseOf<typeof listTools>['tools'][number];

const CALL = {
  words: '[tool]',
  description: 'call any tool with --ARGUMENT VALUE; with no tool, list them; with --help, list its arguments',
  example: 'browser_tabs --action list',
};

/** For `wheelhouse --help` and the reference. These commands run from entry.ts, without commander. */
export function addToolCommands(program: Command): void {
  for (const [name, { words, description, example }] of Object.entries({ call: CALL, ...SHORT_FORMS })) {
    const usage = `${name} ${words}`.trim();
    const command = addCommand(program, { usage, description, example: `${name} ${example}`.trim(), json: true });
    for (const [flag, meaning] of Object.entries(OWN_FLAGS)) command.option(flag, meaning);
  }
}

const rowsOf = (rows: string[][]) =>
  table(['', ''], rows)
    .slice(1)
    .map((line) => `  ${line}`);

/** What needs no hub. */
export function commandHelp(name: string): string[] {
  const { words, description, example } = SHORT_FORMS[name] ?? CALL;
  const flags = {
    '--json': 'print {text, data}',
    ...OWN_FLAGS,
    '--data-dir <folder>': "the local hub's data folder",
    '--config <file>': "the local hub's settings file",
  };
  return [
    `Usage: wheelhouse ${name} [options] ${words}`.trim(),
    '',
    description,
    '',
    'Options:',
    ...rowsOf(Object.entries(flags)),
    '',
    'Example:',
    `  wheelhouse ${name} ${example}`.trimEnd(),
  ];
}

function shapeOf({ type = 'value', enum: choices, properties, required = [], items }: Schema): string {
  if (choices) return choices.join('|');
  if (items) return `[${shapeOf(items)}]`;
  if (!properties) return type === 'string' ? 'text' : type;
  const fields = Object.entries(properties).map(
    ([key, inner]) => `"${key}"${required.includes(key) ? '' : '?'}: ${shapeOf(inner)}`,
  );
  return `{${fields.join(', ')}}`;
}

export function toolHelp({ name, description, input_schema }: ListedTool): string[] {
  const { properties = {}, required = [] }: Schema = input_schema;
  const lines = Object.entries(properties).flatMap(([argument, schema]) => {
    const value = schema.type === 'boolean' ? '' : ` <${shapeOf(schema.items ?? schema)}>`;
    const notes = [
      required.includes(argument) && 'required',
      schema.items && 'repeatable, or a JSON list',
      schema.default !== undefined && `default: ${JSON.stringify(schema.default)}`,
    ].filter(Boolean);
    const flag = `  ${flagOf(argument)}${value}${notes.length > 0 ? ` (${notes.join('; ')})` : ''}`;
    return schema.description ? [flag, `      ${schema.description}`] : flag;
  });
  return [`${name}: ${description}`, '', 'Arguments:', ...lines];
}

export const toolList = (tools: ListedTool[]) => [
  'Tools:',
  ...rowsOf(tools.map(({ name, description }) => [name, description.replace(/(?<=\.) [A-Z{].*/s, '')])),
];
