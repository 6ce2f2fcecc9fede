import { afterEach, expect, test } from 'vitest';
import { setUpBank } from './bank.ts';

const bank = setUpBank();
const ok = (tool, args = {}) => bank.agent.ok(tool, args);
const REFRESH = { action: 'refresh' };

afterEach(async () => {
  await ok('browser_close');
  bank.posts.length = 0;
});

async function submit(button, action = '/send') {
  await bank.openTab(
    `<form method="post" action="${action}"><input name="sum" value="10"><button>${button}</button></form>`,
  );
  await (button === 'Pay' ? bank.approved : ok)('browser_click', { target: 'button' });
}

test('each reload of a receipt needs the approval that the payment needed', async () => {
  await submit('Pay');
  const request = await bank.held('manage_tab', REFRESH);
  expect(request.summary).toBe(`Send the form again to ${bank.site.url('/send')}, which repeats: Click button "Pay"`);
  expect(bank.posts).toHaveLength(1);
  await bank.decide(request, 'approve');
  expect(await ok('manage_tab', REFRESH)).toContain('The form that led to this page was sent again: POST');
  expect(bank.posts).toEqual(['sum=10', 'sum=10']);

  await bank.decide(await bank.held('manage_tab', { ...REFRESH, ignore_cache: true }), 'deny');
  await bank.agent.fails('manage_tab', { ...REFRESH, ignore_cache: true });
  expect(bank.posts).toHaveLength(2);
});

test('a form that no rule covers is sent again at once, and the reply says so', async () => {
  await submit('Search');
  expect(await ok('manage_tab', REFRESH)).toContain('was sent again');
  expect(await ok('browser_click', { target: 'text=Refresh' })).toContain('was sent again');
  expect(bank.posts).toHaveLength(3);
});

test("the page's own Refresh button needs the same approval, and the receipt stays meanwhile", async () => {
  await submit('Pay');
  const request = await bank.held('browser_click', { target: 'text=Refresh' });
  expect(await ok('browser_snapshot')).toContain('Receipt 1');
  await bank.decide(request, 'approve');
  expect(await ok('browser_click', { target: 'text=Refresh' })).toMatch(/was sent again[\s\S]*Receipt 2/);
  expect(bank.posts).toHaveLength(2);
});

test('F5 on the screen, and Page.reload over CDP, do not resubmit a form', async () => {
  await submit('Search');
  await ok('desktop_special_key', { key: 'F5' });
  await expect.poll(() => ok('browser_snapshot')).toContain('A reload or history step was stopped');
  await ok('execute_cdp_command', { domain: 'Page', method: 'reload' });
  await expect.poll(() => ok('browser_snapshot')).toMatch(/was stopped[\s\S]*Receipt 1/);
  await bank.agent.call('browser_press_key', { key: 'F5' });
  expect(bank.posts).toHaveLength(1);
});

test('going back or forward to a receipt needs approval, and going to the form at the same address does not', async () => {
  const url = bank.site.page(async (request) => {
    if (request.method === 'POST') bank.posts.push('paid');
    return '<form method="post"><button>Pay</button></form><a href="/home">Home</a>';
  });
  await bank.openTab(url);
  await bank.approved('browser_click', { target: 'button' });
  await ok('browser_click', { target: 'text=Home' });
  // The cache answers, so nothing is sent and the reply does not say otherwise.
  expect(await bank.approved('browser_navigate_back', {})).not.toContain('sent again');
  expect(bank.posts).toHaveLength(1);
  await ok('navigate_page', { action: 'go_back' });
  // A route turns the cache off.
  await ok('browser_route', { pattern: '**/nothing', body: '' });
  expect(await bank.approved('navigate_page', { action: 'go_forward' })).toContain('was sent again');
  expect(bank.posts).toHaveLength(2);
  await ok('browser_unroute');
});

test('a resubmission needs approval although the rule names only the tool that first sent the form', async () => {
  await bank.openTab('/form');
  await bank.approved('interact_element', { action: 'click', selector: { css_selector: 'button' } });
  await bank.held('manage_tab', REFRESH);
  expect(bank.posts).toHaveLength(1);
});

test('a form that was sent from the screen is not sent again by an agent', async () => {
  await bank.openTab('/form');
  await ok('browser_click', { target: '[name=payee]' });
  await ok('desktop_special_key', { key: 'Enter' });
  await expect.poll(() => bank.posts).toHaveLength(1);
  await ok('browser_wait_for', { text: 'Receipt' });
  expect(await bank.agent.fails('manage_tab', REFRESH)).toContain('sent from the screen');
  expect(bank.posts).toHaveLength(1);
});

test('a page from an approved link needs approval to reload or go back to, and the next page does not', async () => {
  await bank.openTab('<a href="/redirect?to=/paid">Pay</a>');
  await bank.approved('browser_click', { target: 'a' });
  await bank.held('manage_tab', REFRESH);
  await ok('browser_click', { target: 'text=Home' });
  expect(await ok('manage_tab', REFRESH)).not.toContain('sent again');
  await bank.held('browser_navigate_back', {});
  await bank.held('browser_evaluate', { function: '() => history.back()' });
  expect(bank.count('GET /paid')).toBe(1);
});

test('a form in a frame is protected from resubmission too', async () => {
  await bank.openTab(
    '<form method="post" action="/send" target="result"><button>Pay</button></form><iframe name="result"></iframe>',
  );
  await bank.approved('browser_click', { target: 'text=Pay' });
  await bank.agent.call('browser_click', { target: 'text=Refresh' });
  expect(await ok('browser_snapshot')).toContain('Receipt 1');
  expect(bank.posts).toHaveLength(1);
});
