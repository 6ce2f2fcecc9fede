import { expect, test } from 'vitest';
import { goTo } from './navigation.ts';

/** A tab whose site never answers, in a call that has no time left. */
function lateNavigation(stopLoading) {
  const send = (method) => (method === 'Page.stopLoading' ? stopLoading() : new Promise(() => {}));
  const context = {
    tab: { cdp: { send }, page: { url: () => 'https://before.example/' }, loading: { destination: 'another' } },
    call: { deadline: Date.now() },
    view: { startOver() {} },
    steps: { begin() {} },
    session: { provenance: { current() {} } },
    input: (start) => start(),
    ask: (question) => question,
  };
  return goTo(context, 'https://slow.example/');
}

test('a navigation that times out says that the tab keeps its page only if it was stopped', async () => {
  const timeout = { code: 'timeout', message: 'https://slow.example/ did not answer in time.' };
  await expect(lateNavigation(async () => ({}))).rejects.toMatchObject({
    ...timeout,
    next: expect.stringContaining('still shows the page'),
  });
  await expect(lateNavigation(() => Promise.reject(new Error('Not attached')))).rejects.toMatchObject({
    ...timeout,
    next: expect.stringContaining('it may be there by now'),
  });
});
