import { expect, test } from 'vitest';
import { compareResults } from './compare-results.ts';

const at = (path) => ({ navigated: true, url: `https://desk.example${path}` });
const confirm = (message) => ({ dialog: { type: 'confirm', message } });

test.each([
  ['another record', at('/issues/42'), at('/issues/1043?tab=notes')],
  ['a page named after a parameter', at('/wiki/Printer_jam'), at('/wiki/Toner_low')],
  ['a message with another number', { messages: ['Issue #42 created.'] }, { messages: ['Issue #43 created.'] }],
  ['the same question', confirm('Delete order 7?'), confirm('Delete order 12?')],
  ['an error that was there when it was saved', { errors: ['Too short'] }, { errors: ['Too short'] }],
  ['typing on a page that an earlier step checked', { url: 'https://a.example/' }, { url: 'https://a.example/b' }],
])('%s matches the saved result', (_, saved, now) => {
  expect(compareResults(saved, now, ['Toner low'])).toEqual([]);
});

test.each([
  [at('/issues/42'), at('/login?back=secret'), 'The tab is at https://desk.example/login, and was at'],
  [at('/issues/42'), at('/issues/new'), 'The tab is at'],
  [at('/#/orders/4'), at('/#/login'), 'The tab is at'],
  [at('/issues'), { url: 'https://desk.example/issues' }, 'No new page loaded'],
  [at('/issues'), { ...at('/issues'), status: 500 }, 'HTTP status 500'],
  [at('/'), { ...at('/'), asksForPassword: true }, 'asks for a password'],
  [{}, { alerts: ['Out of stock'] }, 'unexpected alert: "Out of stock"'],
  [{ messages: ['Saved'] }, {}, 'did not say "Saved"'],
  [{ messages: ['Order saved'] }, { messages: ['Order not saved'] }, 'did not say'],
  [{ alerts: ['Payment succeeded'] }, { alerts: ['Payment failed'] }, 'unexpected alert'],
  [confirm('Delete this order?'), confirm('You were signed out'), 'unexpected dialog'],
  [confirm('Sure?'), {}, 'did not open'],
  [{ downloads: ['a.csv'] }, {}, 'No download began'],
  [{ newTabs: [{ tab: 't2', url: '' }] }, {}, 'No new tab'],
  [{ checked: true }, { checked: false }, 'now unchecked'],
])('the saved result %j differs from %j', (saved, now, difference) => {
  expect(compareResults(saved, now).join(' ')).toContain(difference);
});
