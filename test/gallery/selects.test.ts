import { expect, test } from 'vitest';
import { refOf } from '../harness/agent.ts';
import { setUpGallery } from './gallery.ts';

const { open, ok, fails, model } = setUpGallery({ limits: { target_wait: '1s' } });

async function choose(target, ...values) {
  expect(await ok('select_option', { target, values })).toMatch(/^Chose "[^\n]* in (\w+|\w+ "[^"]*")\.$/m);
}

test('Select2: options are chosen in a plain list, a multiple one, and one that searches a server', async () => {
  await open('select2');
  await choose('#from + span [role=combobox]', 'Zagreb');
  await choose('#stops + span [role=combobox]', 'Bern', 'Oslo');
  await choose('#stops + span [role=combobox]', 'Oslo', 'Rome');
  await choose('#to + span [role=combobox]', 'Lisbon');
  expect(await model()).toEqual({ from: 'Zagreb', stops: ['Bern', 'Oslo', 'Rome'], to: 'Lisbon' });
  await choose('#from', 'Paris');
  await choose('#to', 'Bern');
  expect(await model()).toMatchObject({ from: 'Paris', to: 'Bern' });
});

test('react-select: options are chosen in plain, multiple, async and non-searchable lists', async () => {
  const snapshot = await open('react-select');
  const box = (name) => refOf(snapshot, `combobox "${name}"`);
  await choose(box('From'), 'Zagreb');
  await choose(box('Stops'), 'Bern', 'Oslo');
  await choose(box('Stops'), 'Oslo', 'Rome');
  await choose(box('To'), 'Lisbon');
  await choose(box('Home'), 'Vienna');
  expect(await fails('select_option', { target: '#from', values: ['Madrid'] })).toContain('Choose from: "Amsterdam"');
  expect(await model()).toEqual({ from: 'Zagreb', stops: ['Bern', 'Oslo', 'Rome'], to: 'Lisbon', home: 'Vienna' });
});

test('MUI: autocompletes, a select and a date are filled as one form', async () => {
  const snapshot = await open('mui');
  const fields = [
    { target: refOf(snapshot, 'combobox "From"'), type: 'combobox', value: 'Bern' },
    { target: refOf(snapshot, 'combobox "Stops"'), type: 'combobox', value: 'Rome' },
    { target: refOf(snapshot, 'combobox "Home'), value: 'Zagreb' },
    { target: refOf(snapshot, 'spinbutton "Month"'), value: '12/24/2031' },
  ];
  expect(await ok('fill_form', { fields })).toMatch(/^Filled 4 fields\.$/m);
  await choose(fields[1].target, 'Rome', 'Oslo');
  const { stops, ...others } = await model();
  expect(stops.sort()).toEqual(['Oslo', 'Rome']);
  expect(others).toEqual({ from: 'Bern', home: 'Zagreb', departure: '2031-12-24' });
});

test("MUI's date picker is typed over, and picked from", async () => {
  const snapshot = await open('mui');
  await ok('type', { target: '[role=group]', text: '1/5/2030' });
  expect((await model()).departure).toBe('2030-01-05');
  await ok('type', { target: refOf(snapshot, 'spinbutton "Year"'), text: '2032' });
  const calendar = await ok('click', { target: refOf(snapshot, 'button "Choose date') });
  await ok('click', { target: refOf(calendar, /gridcell[^|\n]*17/) });
  expect((await model()).departure).toBe('2032-01-17');
});
