import { setTimeout as sleep } from 'node:timers/promises';
import { startContender, withDefaults } from '../contenders/contenders.js';
import { startHub } from '../contenders/wheelhouse.js';
import { allPids, privateMegabytes, startVncStack, startXvfb } from '../machine.js';

// Long enough for V8 and Chromium to give back what starting took.
const IDLE_MS = 75_000;
const BROWSERS = 3;

function processesFromNow() {
  const before = new Set(allPids());
  return () => allPids().filter((pid) => !before.has(pid));
}

async function hubMemory({ world, record }) {
  const hub = await startHub(world.site, { env: { WHEELHOUSE_BROWSER_WARM_SPARES: '0' } });
  try {
    const added = processesFromNow();
    const names = Array.from({ length: BROWSERS }, (_, index) => `idle-${index}`);
    for (const name of names) {
      await hub.call('browser_control', { action: 'start', name });
      await hub.call('browser_navigate', { url: world.site.url('/hello'), browser_id: name });
    }
    await sleep(IDLE_MS);
    record('memory', 'wheelhouse', { mb: privateMegabytes(added()) / BROWSERS, hub_mb: privateMegabytes([hub.pid]) });
    for (const name of names) await hub.call('browser_control', { action: 'stop', name });
    record('asleep', 'wheelhouse', { mb: privateMegabytes(added()) / BROWSERS });
  } finally {
    await hub.close();
  }
}

/** A peer's browser can be watched, as Wheelhouse's can, only with a display and a VNC server of its own. */
async function peerMemory({ world, record }, name) {
  const added = processesFromNow();
  const parts = [];
  try {
    for (let index = 0; index < BROWSERS; index++) {
      const xvfb = await startXvfb();
      parts.unshift(xvfb);
      parts.unshift(await startVncStack(xvfb.name));
      parts.unshift(await startContender(name, { ...world, display: xvfb.name }));
      await parts[0].act([{ action: 'open', url: world.site.url('/hello'), loads: true }]);
    }
    await sleep(IDLE_MS);
    record('memory', name, { mb: privateMegabytes(added()) / BROWSERS });
  } finally {
    for (const part of parts) await part.close();
  }
}

export const measureMemory = (bench) =>
  bench.each(withDefaults(bench.contenders), async (name) => {
    // A sample takes a minute and a half, so only the two that a target compares get five.
    const samples = bench.repeats(['wheelhouse', 'playwright-mcp'].includes(name) ? 5 : 1);
    for (let taken = 0; taken < samples; taken++)
      await (name === 'wheelhouse' ? hubMemory(bench) : peerMemory(bench, name));
  });
