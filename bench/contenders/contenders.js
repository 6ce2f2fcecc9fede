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
  // chrome-devtools-mcp cannot search, so knowing the labels gains it nothing.
  ...['wheelhouse', 'playwright-mcp', 'agent-browser'].map((name) => `${name}:informed`),
  'raw-cdp',
];

export const withDefaults = (names) => names.filter((name) => !name.includes(':'));

/** An `informed` contender has its best options, and knows every label before it has read it. */
export async function startContender(name, world) {
  const [program, variant] = name.split(':');
  const informed = variant === 'informed';
  return {
    ...(await (STARTERS[program] ?? startRawCdp)({ ...world, variant: informed ? 'best' : variant })),
    informed,
  };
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
