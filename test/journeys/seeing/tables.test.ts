import { expect, test } from 'vitest';
import { refOf } from '../../harness/agent.ts';
import { fetchStored } from '../../harness/files.ts';
import { setUpRig } from '../acting/rig.ts';

const rig = setUpRig();
const read = (args) => rig.agent.ok('browser_read', args);
const stored = async (name) => String(await fetchStored(rig.agent, name));
const range = (count) => Array.from({ length: count }, (_, index) => index);

async function csvOf(html, args = {}) {
  await rig.open(html);
  await read({ filename: 'table.csv', ...args });
  return (await stored('table.csv')).split('\r\n').slice(0, -1);
}

/** 30 rows of 12 columns, of which it draws a few. The first column is pinned, in rows of its own. */
const virtualGrid = ({ numbered = true } = {}) => `
  <div role=grid id=grid ${numbered ? 'aria-rowcount=31 aria-colcount=12' : ''} style="width:500px;height:240px;overflow:auto">
    <div id=space style="position:relative;width:1200px;height:930px"></div></div>
  <script>
    const index = (name, n) => (${numbered} ? 'aria-' + name + 'index=' + (n + 1) : '');
    const cell = (r, c) => '<div role=' + (r ? 'gridcell ' : 'columnheader ') + index('col', c) +
      ' style="position:absolute;width:100px;left:' + c * 100 + 'px">' + (r ? r + '.' + c : 'C' + c) + '</div>';
    const row = (r, columns) => '<div role=row ' + index('row', r) + ' style="position:absolute;width:100%;height:30px;top:' +
      r * 30 + 'px">' + columns.map((c) => cell(r, c)).join('') + '</div>';
    const from = (first, count, end) => Array.from({ length: count }, (_, n) => first + n).filter((n) => n > 0 && n < end);
    (grid.onscroll = () => {
      const rows = [0, ...from(Math.floor(grid.scrollTop / 30), 9, 31)];
      const columns = from(Math.floor(grid.scrollLeft / 100), 6, 12);
      space.innerHTML = ${numbered}
        ? '<div>' + rows.map((r) => row(r, columns)).join('') + '</div><div>' + rows.map((r) => row(r, [0])).join('') + '</div>'
        : rows.map((r) => row(r, columns)).join('');
    })();
  </script>`;

test('a grid that draws a few rows and columns says what is missing, and is read whole by scrolling', async () => {
  const page = await rig.open(virtualGrid());
  expect(page).toMatch(/\[rows=30\] \[columns=6 of 12\]\n \| C0 \| C1 \| C2 \| C3 \| C4 \| C5 \|\n \|1\.0 \|1\.1 \|/);
  const missing = 'lacks 22 of its 30 rows and 6 of its 12 columns';
  expect(await rig.agent.ok('browser_find', { text: '3.11' })).toContain(missing);
  expect(await read()).toContain(missing);
  expect(await read({ filename: 'part.csv' })).toContain(missing);
  expect(await rig.agent.fails('browser_read', { filename: 'part.csv', append: true })).toContain('scroll=true');

  await rig.value('(grid.scrollTo(150, 90), 0)');
  const whole = await read({ scroll: true });
  const rows = range(30).map((row) => range(12).map((column) => `${row + 1}.${column}`));
  const header = range(12).map((column) => `C${column}`);
  expect(whole.match(/^\| .*/gm)).toEqual([header, ...rows].map((cells) => `| ${cells.join(' | ')} |`));
  expect(whole).not.toContain('lacks');
  expect(await rig.value('[grid.scrollLeft, grid.scrollTop]')).toEqual([150, 90]);
});

test('a grid that does not number its columns says that some are missing', async () => {
  await rig.open(virtualGrid({ numbered: false }));
  expect(await read({ scroll: true, filename: 'rows.csv' })).toMatch(
    /30 rows.*lacks the columns that are out of view/s,
  );
});

test('CSV holds the text of each cell, and no cell runs as a formula', async () => {
  const lines = await csvOf(`<h1>Orders</h1><table><tr><th>No.<th>Note<th>Paid
    <tr><td><a href=/7>7</a><td>x|y, "z"<br>Zoë<td><input type=checkbox checked>
    <tr><td>-4.50<td>=HYPERLINK("x")<td><img alt=No width=9 height=9>
    <tr><td>-1+2<td><input value=@home><td><span style="opacity:0">secret</span></table>`);
  expect(lines).toEqual([
    'No.,Note,Paid',
    '7,"x|y, ""z""\nZoë",true',
    `-4.50,"'=HYPERLINK(""x"")",No`,
    "'-1+2,'@home,",
  ]);
});

test('white space that the page shows is kept', async () => {
  const html = '<table><tr><th>Note<tr><td style="white-space:pre"> a  b\n\nc<tr><td> d  e </table>';
  expect(await csvOf(html)).toEqual(['Note', '" a  b\n\nc"', 'd e']);
});

test('spans, a header of two rows, a header in a table of its own, and tree levels are saved correctly', async () => {
  expect(
    await csvOf(`<table><thead><tr><td rowspan=2>Shop<th colspan=2>May<tr><th>In<th>Out</thead>
      <tr><td rowspan=2>Leeds<td>1<td>2<tr><td>3<td>4<tr><td colspan=2>Total<td>6</table>`),
  ).toEqual(['Shop,May / In,May / Out', 'Leeds,1,2', 'Leeds,3,4', 'Total,,6']);
  const split = '<table><tr><th>A<th>B<th></table><table id=rows><tr><td>1<td>2</table>';
  expect(await csvOf(split)).toEqual(['A,B', '1,2']);
  expect(await csvOf(split, { target: '#rows' })).toEqual(['A,B', '1,2']);
  expect(
    await csvOf('<table role=treegrid><tr><th>Name<tr aria-level=1><td>src<tr aria-level=2><td>a.ts</table>'),
  ).toEqual(['Name,Level', 'src,1', 'a.ts,2']);
});

test.each([
  ['pages.csv', 'Id,Name\r\n1,n1\r\n2,n2\r\n'],
  ['pages.json', '[\n{"Id":"1","Name":"n1"},\n{"Id":"2","Name":"n2"}\n]\n'],
])('successive pages are appended to %s, under one header', async (filename, expected) => {
  const page = (id, title = 'Name') => rig.open(`<table><tr><th>Id<th>${title}<tr><td>${id}<td>n${id}</table>`);
  await page(1);
  await read({ filename, append: true });
  await page(2);
  expect(await read({ filename, append: true })).toContain('Added 1 row of 2 columns; the file now has 2.');
  await page(3, 'Town');
  expect(await rig.agent.fails('browser_read', { filename, append: true })).toMatch(
    /File: Id \| Name\s+Table: Id \| Town/,
  );
  expect(await stored(filename)).toBe(expected);
  await page(2);
  const both = await Promise.all([read({ filename, append: true }), read({ filename, append: true })]);
  expect(both.join()).toMatch(/Has the next page loaded/);
  expect((await stored(filename)).match(/n2/g)).toHaveLength(3);
});

test('with no table, or several, nothing is saved and the error says what to do', async () => {
  const fails = (args) => rig.agent.fails('browser_read', { filename: 'none.csv', ...args });
  await rig.open('<p>Only words</p>');
  expect(await fails()).toContain('There is no table on this page');
  expect(await fails({ filename: 'none.md', append: true })).toContain('ends in .csv or .json');
  const page = await rig.open(
    '<table><tr><th>Fruit<tr><td>Fig</table><table aria-label=Nuts><tr><th>Nut<tr><td>Pecan</table>',
  );
  const target = refOf(page, 'table "Nuts"');
  expect(await fails()).toContain(`${target}, 1 row: Nut`);
  expect(await rig.agent.ok('browser_files', { action: 'list' })).not.toContain('none.');
  await read({ target, filename: 'nuts.csv' });
  expect(await stored('nuts.csv')).toBe('Nut\r\nPecan\r\n');
});
