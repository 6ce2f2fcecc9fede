import { expect, onTestFinished, test, vi } from 'vitest';
import { createLinks } from './links.ts';

const maker = { kind: 'agent', account: { id: 'acc_1' }, credential: { id: 'tok_1' } };
const ticketOf = (link) => link.split('/').at(-1);

test('a file link is valid for 15 minutes, and only on hubs with the same key', () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const ticket = ticketOf(createLinks('key', 'http://hub').toUpload(maker, 'br_1', 'a.b é.txt'));
  expect(() => createLinks('other key', 'http://hub').redeem(ticket, 'upload')).toThrow('expired');
  const restarted = createLinks('key', 'http://hub');
  vi.advanceTimersByTime(15 * 60_000);
  expect(restarted.redeem(ticket, 'upload')).toMatchObject({ maker, browserId: 'br_1', name: 'a.b é.txt' });
  vi.advanceTimersByTime(1);
  expect(() => restarted.redeem(ticket, 'upload')).toThrow('expired');
});
