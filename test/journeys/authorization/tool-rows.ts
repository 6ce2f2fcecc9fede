import { inputSchemaOf } from '../../../src/tools/listing.ts';
import { TOOLS } from '../../harness/tools.ts';
import { TOOLS as WRITTEN } from './table.ts';

/** It works on a tab, has one effect whatever its arguments, and uses none of the hub's services. */
export const isPlainPageTool = ({ input, access }) =>
  'tab_id' in input.shape && Object.keys(access).join() === 'effect';

function sampleOf(name, schema) {
  if (schema.enum) return schema.enum[0];
  if (/target$/i.test(name)) return 'e1';
  if (name === 'url') return 'about:blank';
  if (schema.type === 'array') return [sampleOf(name, schema.items)];
  if (schema.type !== 'object') return { string: 'a', boolean: true }[schema.type] ?? schema.minimum ?? 1;
  return Object.fromEntries((schema.required ?? []).map((key) => [key, sampleOf(key, schema.properties[key])]));
}

/** Whoever may watch a browser may read its pages, and whoever controls it may act. */
export const usualRowOf = (tool) => [
  tool.name,
  tool.access.effect === 'read' ? 'viewer watch' : 'operator control',
  sampleOf('', inputSchemaOf(tool)),
];

const hasRow = ({ name }) => Object.values(WRITTEN).some((rows) => rows.some(([other]) => other === name));

/** The table's rows by toolset, and the usual one for each plain page tool that has none. */
export const TOOL_ROWS = { ...WRITTEN };
for (const tool of TOOLS.filter((each) => isPlainPageTool(each) && !hasRow(each))) {
  const toolsets = tool.toolsets.join(' ');
  TOOL_ROWS[toolsets] = [...(TOOL_ROWS[toolsets] ?? []), usualRowOf(tool)];
}
