import { startAgentBrowser } from './agent-browser.js';
import { startDevtoolsMcp, startPlaywrightMcp } from './peers.js';
import { startRawCdp } from './raw-cdp.js';
import { startWheelhouse } from './wheelhouse.js';

const STARTERS = {
  wheelhouse: startWheelhouse,
  'playwright-mcp': startPlaywrightMcp,
  'chrome-devtools-mcp': startDevtoolsMcp,
  'agent-browser': startAgentBrowser,
};

export const PEERS = Object.keys(STARTERS).slice(1);

export const CONTENDERS = [
  ...Object.keys(STARTERS).flatMap((name) => [name, `${name}:best`]),
  'agent-browser:batch',
  'raw-cdp',
];

export const withDefaults = (names) => names.filter((name) => !name.includes(':'));

export function startContender(name, world) {
  const [program, variant] = name.split(':');
  return (STARTERS[program] ?? startRawCdp)({ ...world, variant });
}

/** Runs `work` with a contender that has shown its first page, and then ends it. */
export async function withContender(name, world, work) {
  const session = await startContender(name, world);
  try {
    await session.act([{ action: 'open', url: world.site.url('/hello'), loads: true }]);
    return await work(session);
  } finally {
    await session.close();
  }
}
