import { expect, test } from 'vitest';
import { serve, servedFolder } from '../../harness/served-hub.ts';

async function welcomeWith(args) {
  const { output } = await serve(servedFolder().dataDir, ['--port', '0', ...args]);
  await expect.poll(() => output.stdout).toContain('Browsers reach');
  return output.stdout;
}

test('the first start says what browsers reach, and gives no advice that was followed already', async () => {
  const plain = await welcomeWith([]);
  expect(plain).toMatch(/Browsers reach no site\..*\n.* serve --allow localhost:3000/);
  expect(plain).toContain('--public-url');

  const set = await welcomeWith(['--allow', 'localhost:4000', '--public-url', 'https://hub.test']);
  expect(set).toContain('Browsers reach only localhost:4000.');
  expect(set).not.toMatch(/--allow|--public-url/);
});
