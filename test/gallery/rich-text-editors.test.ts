import { describe, expect, test } from 'vitest';
import { refOf } from '../harness/agent.ts';
import { setUpGallery } from './gallery.ts';

const { open, ok, model } = setUpGallery();

describe.each(['prosemirror', 'lexical', 'tinymce'])('%s', (page) => {
  test('a part is replaced, and the rest keeps its formatting', async () => {
    const snapshot = await open(page);
    expect(snapshot).toContain('"Dear Ada Lovelace,\\nThe parcel leaves on Monday."');
    const target = refOf(snapshot, 'textbox');
    await ok('type', { target, replace: 'Monday', text: 'Friday' });
    await ok('type', { target, replace: 'Lovelace', text: 'King' });
    await ok('type', { target, replace: ' parcel', text: '' });
    expect(await model()).toEqual({ text: 'Dear Ada King,\nThe leaves on Friday.', bold: ['Ada King'] });
  });

  test('takes text verbatim and once, in place of the old', async () => {
    const named = refOf(await open(page), 'textbox');
    const target = page === 'tinymce' ? 'iframe' : named;
    for (const text of ['Hello "Bob" -- <b>hi</b>\n\n# 1 fan\n- no list\nBye', 'One line', '']) {
      expect(await ok('type', { target, text })).not.toContain('changed the text');
      expect((await model()).text).toBe(text);
    }
  });
});
