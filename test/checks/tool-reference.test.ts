// docs/tools.md is made here, from the registry. `npm run docs` rewrites it.

import { expect, test } from 'vitest';
import { BUILT_IN_TOOLSETS } from '../../src/tools/built-in.ts';
import { inputSchemaOf } from '../../src/tools/listing.ts';
import { otherArgumentsOf } from '../../src/tools/other-names.ts';
import { leastRole } from '../../src/tools/tool.ts';
import { TOOLS, TOOLSETS } from '../harness/tools.ts';
import { code, table } from './markdown.ts';

const EFFECTS = { read: 'Only reads', act: 'Acts', destroy: 'Can remove or overwrite' };
const COMMON = ['browser_id', 'tab_id'];

const INTRODUCTION = `# Tools

<!-- Made by \`npm run docs\`, in test/checks/tool-reference.test.ts. -->

A connection lists \`core\` and any toolset that its token names; \`/mcp?tools=core,unified\` picks others. Every tool
can also be called as \`POST /api/tools/NAME\`. [Acting on pages](acting.md) says how actions wait, check and fail.

Every browser tool also takes \`browser_id\` (an id or a name) and \`tab_id\`. Without them it works in the caller's
current tab of the default browser. An unknown argument is an error that names the valid ones.`;

const ROUTINE_TOOLS = `Each of the account's saved routines is a tool, \`routine_NAME\`, whose arguments are its parameters and
\`browser_id\`. If a run outlasts the call, call the tool again with \`run_id\` to wait for it. Least role: operator.`;

const EXPOSE =
  'This toolset has no tools. It is the right to run [`wheelhouse expose`](localhost.md#on-another-machine).';

const listed = TOOLS.filter((tool) => !tool.aliasOf);
const toolsOf = (toolset) => listed.filter((tool) => tool.toolsets.includes(toolset));
const link = (name) => `[${code(name)}](#${name})`;
const prose = (text = '') => text.replaceAll('<', '&lt;');

function typeOf(schema) {
  if (schema.anyOf) return schema.anyOf.map(typeOf).join(', or ');
  if (schema.enum) return schema.enum.map(code).join(', ');
  if (schema.items) return `list of ${typeOf(schema.items)}`;
  return schema.properties ? `{${Object.keys(schema.properties).map(code).join(', ')}}` : String(schema.type ?? 'any');
}

function toolSection(tool) {
  const { properties = {}, required = [] } = inputSchemaOf(tool);
  const rows = Object.entries(properties)
    .filter(([name]) => !COMMON.includes(name))
    .map(([name, schema]) => [
      `${code(name)}${required.includes(name) ? ' (required)' : ''}`,
      typeOf(schema),
      [prose(schema.description), String(schema.default ?? '') && `Default ${code(schema.default)}`]
        .filter(Boolean)
        .join('. '),
    ]);
  const unlisted = [
    ...Object.keys(tool.input.shape).filter((name) => !(name in properties)),
    ...otherArgumentsOf(tool.name),
  ];
  const also = unlisted.length > 0 ? ` Also accepts ${unlisted.map(code).join(', ')}.` : '';
  const roles =
    tool.access.effect !== 'read' && leastRole(tool) === 'viewer'
      ? 'viewer to read, operator for the rest'
      : leastRole(tool);
  return [
    `### ${code(tool.name)}`,
    prose(tool.description),
    `${EFFECTS[tool.access.effect]}. Least role: ${roles}.${also}`,
    ...(rows.length > 0 ? [table(['Argument', 'Type', 'Meaning'], rows)] : []),
  ].join('\n\n');
}

function toolsetSection(toolset) {
  const older = TOOLS.filter((tool) => tool.aliasOf && tool.toolsets.includes(toolset));
  return [
    `## ${code(toolset)}`,
    ...(toolset === 'routines' ? [ROUTINE_TOOLS] : []),
    ...(toolset === 'expose' ? [EXPOSE] : []),
    ...(older.length > 0
      ? [`Older names, accepted but not listed: ${older.map(({ name }) => code(name)).join(', ')}.`]
      : []),
    ...listed.filter((tool) => tool.toolsets[0] === toolset).map(toolSection),
  ].join('\n\n');
}

test('docs/tools.md describes every tool', async () => {
  const overview = TOOLSETS.map((toolset) => [
    code(toolset),
    BUILT_IN_TOOLSETS.find(({ name }) => name === toolset).grantedByDefault ? 'yes' : 'no: the token must name it',
    toolsOf(toolset)
      .map(({ name }) => link(name))
      .join(', ') || (toolset === 'routines' ? code('routine_NAME') : 'None'),
  ]);
  const page = [
    INTRODUCTION,
    table(['Toolset', 'In a standard token', 'Tools'], overview),
    ...TOOLSETS.map(toolsetSection),
  ];
  await expect(`${page.join('\n\n')}\n`).toMatchFileSnapshot('../../docs/tools.md');
});
