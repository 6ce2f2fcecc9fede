import { expect, test } from 'vitest';
import { setUpViewRig, withoutNumbers } from './view-rig.ts';

const rig = setUpViewRig();
const diffAfter = async (script) => withoutNumbers(await rig.after(script));
const items = (...names) => names.map((name) => `<li id=${name}>${name}`).join('');

test('a moved line names the line that it now follows', async () => {
  await rig.open(`<ul id=list>${items('Oak', 'Ash', 'Elm', 'Fir', 'Yew')}</ul>`);
  expect(await diffAfter('Oak.after(Yew)')).toBe('~ * Yew [moved after "Oak"]');
  expect(await diffAfter(`list.prepend(Fir); Fir.append(' tree')`)).toContain('Fir tree');
});

test('a line that is redrawn in a new place names the line that it now follows', async () => {
  await rig.open(`<ul id=list>${items('Oak', 'Ash', 'Elm', 'Fir')}</ul>`);
  expect(await diffAfter(`list.innerHTML = '${items('Oak', 'Fir', 'Ash', 'Elm')}'`)).toContain(
    '+ * Fir [moved after "Oak"]',
  );
});

test('a card that goes to the next column is reported as moved, and not the heading that it passed', async () => {
  await rig.open(
    `<h2>Open</h2><ul id=left>${items('Plan', 'Build')}</ul><h2>Done</h2><ul id=right>${items('Test')}</ul>`,
  );
  expect(await diffAfter('right.prepend(Build)')).toBe('~ * Build [moved after "heading Done"]');
  expect(await diffAfter('left.append(Build)')).toBe('~ * Build [moved after "Plan"]');
});

test('rows that move together get one position, and a line that only changes gets none', async () => {
  await rig.open(
    `<table><tbody id=rows>${[...'abcde'].map((name) => `<tr><td>${name}<td>1`).join('')}</table><p id=sum>Five`,
  );
  expect(
    await diffAfter(`rows.prepend(rows.rows[3], rows.rows[4]); sum.textContent = 'Sorted'`),
  ).toMatchInlineSnapshot(`
    "  table [ref] [rows=5]
    ~  | d |1 | [moved to the start of "table"]
    ~  | e |1 |
    ~ Sorted"
  `);
});
