import Papa from 'papaparse';
import { expect, test } from 'vitest';
import { refOf } from '../harness/agent.ts';
import { fetchStored } from '../harness/files.ts';
import { setUpGallery } from './gallery.ts';

const gallery = setUpGallery();
const { open, ok, model } = gallery;

async function stored(name) {
  const [header, ...rows] = Papa.parse(String(await fetchStored(gallery.agent, name)), { skipEmptyLines: true }).data;
  return { header, rows };
}

test('pinned columns are in their rows, and what is not drawn is reported as missing', async () => {
  const page = await open('ag-grid');
  expect(page).toMatch(/\[rows=60\] \[columns=\d+ of 20\]/);
  expect(page).toMatch(/ amber 0\.0 \|.* birch 0\.1 \|.* grove 0\.19 \|\n/);
  expect(await ok('find', { text: '3.15' })).toMatch(/No matches.*of its 20 columns.*scroll=true/s);
});

test('every row and column is saved, in the order that the grid has been sorted into', async () => {
  await open('ag-grid', { rows: 40, columns: 12, defaultColDef: { filter: true, floatingFilter: true } });
  const before = await model();
  await ok('click', { target: 'text="Stock 1"' });
  expect(await model()).not.toEqual(before);
  expect(await ok('read', { scroll: true, filename: 'stock.csv' })).not.toContain('lacks');
  expect(await stored('stock.csv')).toEqual(await model());
});

test('the pages of a grid are saved as one file', async () => {
  const paging = { pagination: true, paginationPageSize: 20 };
  const next = refOf(await open('ag-grid', { rows: 50, columns: 4, pinned: false, ...paging }), 'button "Next Page"');
  for (let page = 1; page <= 3; page++) {
    const reply = await ok('read', { scroll: true, filename: 'pages.csv', append: true });
    expect(reply).toContain(`rows ${page * 20 - 19} to ${Math.min(50, page * 20)} of 50`);
    if (page < 3) await ok('click', { target: next });
  }
  expect(await stored('pages.csv')).toEqual(await model());
});
