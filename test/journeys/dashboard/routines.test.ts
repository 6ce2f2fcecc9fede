import { text } from 'node:stream/consumers';
import { afterAll, afterEach, expect, test } from 'vitest';
import { startHub } from '../../harness/hub.ts';
import { startTickets, ticketYaml } from '../testing/tickets.ts';
import { launchChromium, openDashboard, screenOf } from './person.ts';

const site = await startTickets();
const [hub, chrome] = await Promise.all([startHub({ sites: [site] }), launchChromium()]);
const [agent, person] = await Promise.all([hub.connect(), openDashboard(chrome, hub)]);
const { page } = person;

afterEach(() => expect(person.problems.splice(0)).toEqual([]));
afterAll(() => Promise.all([chrome.close(), hub.close(), site.close()]));

const choose = (label, name, content) =>
  person.field(label).setInputFiles({ name, mimeType: 'text/plain', buffer: Buffer.from(content) });

test('a person demonstrates a task, saves it with a parameter, runs it and opens its replay', async () => {
  await agent.ok('browser_navigate', { url: site.url('/new') });
  const [{ id }] = (await hub.api('GET', '/api/browsers')).json.items;
  await page.goto(`/browsers/${id}`);
  await screenOf(person).connected();
  await person.button('Take the wheel').click();
  await person.sees('Clipboard');
  await screenOf(person).canvas.focus();
  await page.keyboard.type('jam\n');
  await expect.poll(() => site.filed).toEqual(['jam']);
  await person.button('Hand back').click();
  await person.confirm('Hand back');
  await person.sees('The agent has the wheel');

  await person.button('Save as a routine').click();
  await person.field('Name').fill('by hand');
  const values = await page.getByLabel(/^Value \d+$/).evaluateAll((fields) => fields.map((field) => field.value));
  await person.field(`Parameter for value ${values.indexOf('jam') + 1}`).fill('subject');
  await person.confirm(/^Save \d steps$/);
  await person.heading('by_hand').waitFor();
  await person.sees('Type "Subject" into textbox "Subject"');

  await person.button('Run').click();
  await person.field('Subject').fill('No toner');
  await person.confirm('Run');
  await person.sees('Succeeded');
  expect(site.filed.splice(0)).toEqual(['jam', 'No toner']);
  await person.link('Replay this run').click();
  await page.getByRole('region', { name: 'Replay' }).waitFor();
});

test('a routine is imported, edited, downloaded, and run for the rows of a file', async () => {
  site.filed.length = 0;
  await page.goto('/routines');
  await person.button('Import').click();
  await choose('File', 'ticket.yaml', ticketYaml(site));
  await expect.poll(() => person.field('Name').inputValue()).toBe('file_ticket');
  await person.confirm('Import');

  await person.button('Edit').click();
  await person.field('Text of step 2').fill('Re: {{subject}}');
  await person.button('Remove step 5').click();
  await person.button('Save').click();
  await person.sees('Type "Re: Subject"');
  const download = page.waitForEvent('download');
  await person.choose('Actions for file_ticket', 'Download as a Playwright test');
  expect(await text(await (await download).createReadStream())).toMatch(/fill\(`Re: \$\{params\.subject\}`\)/);

  await person.button('Run').click();
  await person.field('How often').selectOption('file');
  await choose('CSV or JSON file', 'wrong.csv', 'Colour\nRed\n');
  await person.confirm('Run');
  await page.getByRole('dialog').getByRole('alert').waitFor();
  await choose('CSV or JSON file', 'tickets.csv', 'Subject\nOne\nTwo\n');
  await person.confirm('Run');
  await person.sees('2 of 2 rows succeeded');
  await person.sees('Filed Re: Two');
  await person.link('Results').waitFor();
  expect(site.filed).toEqual(['Re: One', 'Re: Two']);
});

test('a person marks the outcome of the row at which a run has stopped', async () => {
  const steps = [{ action: 'navigate', value: site.url('/new'), result: { fileChooser: true } }];
  const yaml = JSON.stringify({ version: 1, name: 'stops', steps });
  await page.goto(`/runs/${(await hub.api('POST', '/api/routine-runs', { yaml })).json.id}`);
  await person.button('Judge row 1').click();
  await person.field('What became of it?').selectOption('succeeded');
  await person.confirm('Save');
  await page.getByRole('status').filter({ hasText: 'Succeeded' }).waitFor();
});
