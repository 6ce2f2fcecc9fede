import { expect, test } from 'vitest';
import { createHeapFilter } from './heap-filter.ts';

const META = {
  node_fields: ['type', 'name', 'id', 'self_size', 'edge_count', 'detachedness'],
  node_types: [['object', 'string', 'native'], 'string'],
  edge_fields: ['type', 'name_or_index', 'to_node'],
  edge_types: [['property', 'element'], 'string_or_number', 'node'],
};
const STRINGS = ['Order', 'a "value"]}', '<p id="a">', 'note', 'hidden name'];
const SNAPSHOT = {
  snapshot: { meta: META },
  nodes: [0, 0, 1, 100, 3, 0, 1, 1, 3, 20, 0, 0, 2, 2, 5, 50, 0, 2],
  // The element's index is the same number as the value's string.
  edges: [0, 3, 6, 1, 1, 12, 0, 4, 6],
  locations: [0, 1, -1],
  strings: STRINGS,
};

function filtered(text, size, withholdStrings) {
  const filter = createHeapFilter({ withholdStrings, mask: (name) => name.replace('hidden', '•') });
  const output = text
    .match(new RegExp(`.{1,${size}}`, 'gs'))
    .map(filter.push)
    .join('');
  filter.requireEnd();
  return { output, summary: filter.summary() };
}

test.each([1, 2, 7, 10_000])('keeps names and withholds values, in chunks of %i', (size) => {
  const { output, summary } = filtered(JSON.stringify(SNAPSHOT), size, true);
  expect(JSON.parse(output)).toEqual({ ...SNAPSHOT, strings: ['Order', '•••', '<p id="a">', 'note', '• name'] });
  expect(summary).toMatchObject({ objects: 3, bytes: 170, detachedNodes: 1 });
  expect(summary.largest.map(({ name }) => name)).toEqual(['Order', '<p>', '(string)']);
  expect(JSON.parse(filtered(JSON.stringify(SNAPSHOT), size, false).output).strings[1]).toBe(STRINGS[1]);
});

test.each([
  ['is cut short', JSON.stringify(SNAPSHOT).slice(0, -5)],
  ['has text among its numbers', JSON.stringify({ ...SNAPSHOT, locations: ['text'] })],
  ['has more after its strings', JSON.stringify({ ...SNAPSHOT, more: ['text'] })],
  ['has other fields', JSON.stringify({ ...SNAPSHOT, snapshot: { meta: { ...META, node_fields: ['name'] } } })],
])('refuses a snapshot that %s', (_, text) => {
  for (const size of [1, 10_000]) expect(() => filtered(text, size, true)).toThrow('cannot be masked');
});
