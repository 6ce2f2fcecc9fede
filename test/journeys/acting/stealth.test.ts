import { expect, test } from 'vitest';
import { setUpWorkerRig } from './rig.ts';

const rig = setUpWorkerRig({ browser: { stealth_mode: true } });

// What bot detectors try: a function's source, the stack inside a callback, and traps on what a watcher would call.
const DETECTOR = `<button id=go>Go</button><p id=out></p><script>
  const found = [];
  for (const native of [setTimeout, clearTimeout, clearInterval, Response.prototype.json, Response.prototype.text]) {
    if (String(native) !== 'function ' + native.name + '() { [native code] }') found.push(native.name);
  }
  for (const [owner, name] of [[window, 'dispatchEvent'], [document, 'getAnimations']]) {
    const original = owner[name];
    owner[name] = (...args) => (found.push(name), original.apply(owner, args));
  }
  go.onclick = () => setTimeout(() => {
    if (new Error().stack.split('\\n').length > 2) found.push('stack');
    out.textContent = 'Found: ' + (found.join() || 'nothing');
  }, 200);
</script>`;

test('in stealth mode a page finds no wrappers, and its timers are still waited for', async () => {
  await rig.open(DETECTOR);
  expect(await rig.agent.ok('browser_click', { target: '#go' })).toContain('Found: nothing');
});

test('in stealth mode, timers that a hover or a frame starts are waited for too', async () => {
  const inner = rig.elsewhere(`<button onclick="setTimeout(() => this.after('Saved'), 200)">Save</button>`);
  await rig.open(
    `<iframe src="${inner}"></iframe><p onpointerenter="setTimeout(() => this.after('The tip'), 700)">Info</p>`,
  );
  expect(await rig.agent.ok('browser_hover', { target: 'text=Info' })).toContain('The tip');
  expect(await rig.agent.ok('browser_click', { target: 'text=Save' })).toContain('Saved');
});
