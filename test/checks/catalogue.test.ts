import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { encode } from 'gpt-tokenizer/encoding/o200k_base';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { otherArgumentsOf } from '../../src/tools/other-names.ts';
import { startHub } from '../harness/hub.ts';
import { TOOLS, TOOLSETS } from '../harness/tools.ts';

const CAPABILITIES = ['vision', 'pdf', 'storage', 'network', 'testing'];
const LEFT_OUT = ['browser_run_code_unsafe'];
const DESCRIBES_TARGET = /^(element|startElement|endElement)$/;

/** What the installed @playwright/mcp lists. It starts no browser for that. */
async function theirList(...flags) {
  const client = new Client({ name: 'wheelhouse-tests', version: '1.0.0' });
  const args = ['node_modules/@playwright/mcp/cli.js', ...flags];
  await client.connect(new StdioClientTransport({ command: process.execPath, args }));
  return client
    .listTools()
    .then(({ tools }) => tools)
    .finally(() => client.close());
}

let hub;
let theirDefault;
let theirAll;
const ours = {};

beforeAll(async () => {
  hub = await startHub();
  [theirDefault, theirAll] = await Promise.all([theirList(), theirList('--caps', CAPABILITIES.join(','))]);
  for (const toolset of TOOLSETS) {
    ours[toolset] = (await (await hub.connect({ tools: toolset })).client.listTools()).tools;
  }
}, 120_000);
afterAll(() => hub?.close());

const allOurs = () => Object.values(ours).flat();
const kindsOf = (schema) =>
  (schema.anyOf ?? [schema]).flatMap(({ type }) => type).map((type) => (type === 'integer' ? 'number' : type));
const choicesOf = (schema) => (schema.anyOf ?? [schema]).flatMap((part) => part.enum ?? []);

/** Whatever is valid by their schema must be valid by ours. */
function expectToAccept(own, theirs, path) {
  expect.soft(own, path).toBeDefined();
  if (!own) return;
  expect.soft(kindsOf(own), path).toEqual(expect.arrayContaining(kindsOf(theirs)));
  if (choicesOf(theirs).length > 0)
    expect.soft(choicesOf(own), path).toEqual(expect.arrayContaining(choicesOf(theirs)));
  expect.soft(theirs.required ?? [], `${path} requires`).toEqual(expect.arrayContaining(own.required ?? []));
  if (theirs.items) expectToAccept(own.items, theirs.items, `${path}[]`);
  for (const [name, schema] of Object.entries(theirs.properties ?? {})) {
    if (!DESCRIBES_TARGET.test(name)) expectToAccept(own.properties?.[name], schema, `${path}.${name}`);
  }
}

describe('compared with @playwright/mcp', () => {
  const compare = (theirTools, ownTools) => {
    expect(theirTools.length).toBeGreaterThan(0);
    for (const { name, inputSchema, description } of theirTools.filter(({ name }) => !LEFT_OUT.includes(name))) {
      const own = ownTools.find((tool) => tool.name === name);
      expectToAccept(own?.inputSchema, inputSchema, name);
      expect.soft(own?.description, name).not.toBe(description);
      const accepted = [
        ...Object.keys(TOOLS.find((tool) => tool.name === name)?.input.shape ?? {}),
        ...otherArgumentsOf(name),
      ];
      expect.soft(accepted, name).toEqual(expect.arrayContaining(Object.keys(inputSchema.properties)));
    }
  };

  test('core has every default tool, with its arguments', () => compare(theirDefault, ours.core));

  test("the other toolsets have every tool of Playwright MCP's capabilities", () => {
    const added = theirAll.filter(({ name }) => !theirDefault.some((tool) => tool.name === name));
    compare(
      added,
      CAPABILITIES.flatMap((toolset) => ours[toolset]),
    );
  });

  test('core has at most 32 tools, and costs no more tokens', () => {
    const tokens = (tools) => encode(JSON.stringify(tools)).length;
    const forModel = (tools) => tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema }));
    expect(ours.core.length).toBeLessThanOrEqual(32);
    expect(tokens(ours.core)).toBeLessThanOrEqual(tokens(theirDefault));
    expect(tokens(forModel(ours.core))).toBeLessThanOrEqual(tokens(forModel(theirDefault)));
  });

  test('every tool that is read-only there is read-only here', () => {
    const readers = theirDefault.filter(({ annotations }) => annotations.readOnlyHint).map(({ name }) => name);
    const ownReaders = ours.core.filter(({ annotations }) => annotations.readOnlyHint).map(({ name }) => name);
    expect(ownReaders.sort()).toEqual([...readers, 'browser_read'].sort());
  });
});

test('every name is plain and used once', () => {
  const names = TOOLS.map(({ name }) => name);
  expect(names.filter((name) => !/^[a-z][a-z0-9_]{0,63}$/.test(name))).toEqual([]);
  expect(new Set(names).size).toBe(names.length);
});

test('every schema is a flat object, and every tool has a description and annotations', () => {
  for (const { name, description, inputSchema, annotations } of allOurs()) {
    expect
      .soft(
        Object.keys(inputSchema).filter((key) => !/^(type|properties|required)$/.test(key)),
        name,
      )
      .toEqual([]);
    expect
      .soft(JSON.stringify(inputSchema), name)
      .not.toMatch(/"(\$ref|oneOf|allOf|const|format|exclusiveM..imum|multipleOf)":|"pattern":"/);
    expect.soft(description.length, name).toBeGreaterThan(10);
    expect.soft(annotations.readOnlyHint || annotations.destructiveHint, `${name} reads or may destroy`).toBe(true);
  }
});

test('every tool of a browser toolset takes browser_id and tab_id', () => {
  const tools = ['core', 'unified', 'cdp', ...CAPABILITIES].flatMap((toolset) => ours[toolset]);
  const lacking = (argument) =>
    tools.filter(({ inputSchema }) => !inputSchema.properties[argument]).map(({ name }) => name);
  expect(lacking('browser_id')).toEqual([]);
  expect(lacking('tab_id')).toEqual([]);
});

test('unified lists five tools', () => {
  const names = ours.unified.map(({ name }) => name).sort();
  expect(names).toEqual(['browser_control', 'find_element', 'interact_element', 'manage_tab', 'navigate_page']);
});
