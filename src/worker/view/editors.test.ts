import { expect, test } from 'vitest';
import { PARTIAL } from '../walker/editors/partial.ts';
import { completeEditors, noteOnUnreadEditors } from './editors.ts';

test('a search says that it missed a part of an editor, and treats only a scroller with rows as a list', async () => {
  const bar = { role: 'scrollable', sparse: true };
  const list = { role: 'scrollable', sparse: true, children: [{ role: 'listitem' }] };
  const nodes = [{ role: 'main', children: [{ role: 'textbox', value: 'a', states: [PARTIAL] }, bar, list] }];
  expect(noteOnUnreadEditors([list])).toBeUndefined();
  await completeEditors(nodes, { deadline: 0, personHasWheel: true });
  expect(noteOnUnreadEditors(nodes)).toContain('searched only in part');
  expect([bar.sparse, list.sparse]).toEqual([undefined, true]);
});
