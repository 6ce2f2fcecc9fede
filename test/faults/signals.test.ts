import { expect, onTestFinished, test } from 'vitest';
import { statOf } from '../../src/base/process-table.ts';
import { pause } from '../../src/base/waiting.ts';
import { processesOf } from './census.ts';
import { gatherCrowd } from './crowd.ts';
import { choicesOf, FORM, report } from './form.ts';
import { startShop } from './shop.ts';
import { startTarget } from './target.ts';
import { judge } from './verdict.ts';

// `freeze` is undone after a moment; `freeze for good` is left for Wheelhouse to find, which takes it up to a minute.
const FAULTS = [
  ...['hub', 'worker', 'chromium', 'display'].flatMap((part) => [`kill ${part}`, `freeze ${part}`]),
  ...['kill hub', 'kill renderer', 'kill network', 'freeze for good chromium'],
  ...(FORM.full ? ['kill window manager', 'freeze for good worker', 'freeze for good display'] : []),
];

const LIMIT_MS = 600_000 + FORM.faults * 20_000;

function signal({ pid, startTicks }, name) {
  try {
    // The pid of a process that has just ended may be a stranger's by now.
    return statOf(pid)?.startTicks === startTicks && process.kill(pid, name);
  } catch {
    return false;
  }
}

test(
  `${FORM.faults} kills and freezes under ${FORM.clients} clients lose nothing and repeat nothing`,
  async () => {
    report('Kills and freezes', FORM);
    const shop = await startShop();
    onTestFinished(shop.close);
    const target = await startTarget(shop);
    const crowd = await gatherCrowd(target, shop);
    const choices = choicesOf('faults');

    async function strike(fault) {
      const [, how, part] = /^(kill|freeze for good|freeze) (.*)/.exec(fault);
      const [moment, choice] = [choices.below(3000), choices.below(1000)];
      if (part === 'hub') return how === 'kill' ? target.restart('SIGKILL') : target.freeze(() => pause(moment));
      let victim;
      await expect
        .poll(
          () => {
            const all = crowd.browsers.flatMap(({ id }) => processesOf(id));
            const candidates = all.filter((each) => each.part === part && each.state !== 'T');
            victim = candidates[choice % candidates.length];
            return victim && signal(victim, how === 'kill' ? 'SIGKILL' : 'SIGSTOP');
          },
          { interval: 250, message: `a ${part} to strike` },
        )
        .toBe(true);
      if (how !== 'freeze') return;
      await pause(moment);
      signal(victim, 'SIGCONT');
    }

    const faults = [];
    while (faults.length < FORM.faults) faults.push(...choices.shuffled(FAULTS).slice(0, FORM.faults - faults.length));
    await crowd.worksAgain();
    for (const fault of faults) {
      // Paced by the work and not by the clock, so that a slow machine meets faults amid as much work as a fast one.
      const jobs = crowd.jobsDone() + choices.below(8);
      await expect.poll(crowd.jobsDone).toBeGreaterThanOrEqual(jobs);
      if (process.env.HUB_LOG) console.log(new Date().toISOString(), fault);
      await strike(fault);
    }
    await judge('Kills and freezes', { target, shop, crowd }, faults);
  },
  LIMIT_MS,
);
