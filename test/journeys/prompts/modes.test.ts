import { describe, expect, test } from 'vitest';
import { fileIdIn } from '../../harness/files.ts';
import { setUpRig } from '../acting/rig.ts';
import { PASSKEY, PRINT_IN_FRAME, PRINT_IN_POPUP, pageThat } from './pages.ts';

function setUp(browser) {
  const rig = setUpRig({ browser });
  const ok = (tool, args = {}) => rig.agent.ok(`browser_${tool}`, args);
  async function run(script) {
    await ok('navigate', { url: rig.elsewhere(pageThat(script)) });
    return ok('click', { target: '#go' });
  }
  return { rig, ok, run };
}

describe('in stealth mode', () => {
  const { rig, ok, run } = setUp({ stealth_mode: true });

  test('the methods that can open a prompt are not wrapped', async () => {
    await run('');
    const methods = '[print, showSaveFilePicker, navigator.credentials.get, navigator.clipboard.readText]';
    expect(await rig.value(`${methods}.map((method) => Function.prototype.toString.call(method))`)).toEqual(
      ['print', 'showSaveFilePicker', 'get', 'readText'].map((name) => `function ${name}() { [native code] }`),
    );
  });

  test('a prompt that comes with no warning from the page is found once it shows', async () => {
    let replies = await run(PASSKEY);
    await expect.poll(async () => (replies += await ok('wait_for', { time: 0.1 }))).toContain('passkey prompt');
    await ok('handle_dialog', { accept: false });
    expect(await ok('click', { target: '#other' })).toContain('other;');
  });

  test('a file picker is reported as cancelled', async () => {
    expect(await run('showOpenFilePicker().catch(() => {})')).toMatch(/file picker.*cancelled/);
  });
});

describe('in a headless browser', () => {
  const { ok, run } = setUp({ headless_mode: true });

  test('a passkey prompt is reported and dismissed', async () => {
    expect(await run(PASSKEY)).toContain('passkey prompt');
    expect(await ok('handle_dialog', { accept: false })).toContain('NotAllowedError');
  });

  test('a permission is refused, and a script still reads the clipboard', async () => {
    const reply = await run(
      `await navigator.clipboard.writeText('kept'); navigator.clipboard.readText().catch(() => {})`,
    );
    expect(reply).toContain('A headless browser refuses');
    expect(await ok('evaluate', { function: 'async () => await navigator.clipboard.readText()' })).toContain('"kept"');
  });

  test.each([
    ['a popup', PRINT_IN_POPUP],
    ['a hidden frame', PRINT_IN_FRAME],
  ])('what %s prints is stored', async (_where, script) => {
    let replies = await run(script);
    await expect.poll(async () => (replies += await ok('wait_for', { time: 0.1 }))).toContain('Downloaded');
    expect(await ok('files', { action: 'read', name: fileIdIn(replies) })).toContain('Receipt 4471');
  });
});
