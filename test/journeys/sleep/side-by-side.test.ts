import { beforeAll, expect, test } from 'vitest';
import { setUpBank } from './bank.ts';

const bank = setUpBank();
let other;
beforeAll(async () => {
  other = await bank.hub.connect({ token: await bank.hub.tokenFor() });
});

const MENU = `<style>ul ul { display: none } li:hover > ul { display: block } li { width: 120px }</style>
  <input aria-label="Search"><ul><li><span>Priority</span><ul><li><button onclick="chosen = true">Urgent</button></ul></ul>
  <script>
    const disturbances = [];
    let chosen = false;
    let ticks = 0;
    let drawn = 0;
    for (const type of ['mouseout', 'mousemove', 'blur', 'focusout', 'visibilitychange', 'resize']) {
      addEventListener(type, () => disturbances.push(type), true);
    }
    const report = (kind, count) => count % 20 === 0 && fetch('/home?' + kind + location.pathname);
    setInterval(() => report('timer', ++ticks), 10);
    requestAnimationFrame(function draw() {
      report('frame', ++drawn);
      requestAnimationFrame(draw);
    });
  </script>`;

test.each([false, true])(
  "work in another tab leaves a tab's hover, focus and timers alone (headless: %s)",
  async (headless) => {
    await bank.agent.ok('browser_control', { action: 'start', headless });
    const url = bank.site.page(MENU);
    await bank.agent.ok('browser_navigate', { url });
    await bank.agent.ok('browser_click', { target: 'input' });
    await bank.agent.ok('browser_hover', { target: 'text=Priority' });
    await bank.value('disturbances.length = 0');

    await other.ok('browser_navigate', {
      url: bank.site.page('<button>Other</button><a href="/home" target="_blank">Popup</a>'),
    });
    await other.ok('browser_click', { target: 'button' });
    await other.ok('browser_click', { target: 'a' });
    for (const kind of ['timer', 'frame']) {
      const reports = () => bank.count(`GET /home?${kind}${new URL(url).pathname}`);
      const before = reports();
      await expect.poll(reports, { message: `${kind}s go on` }).toBeGreaterThan(before + 2);
    }

    const state = '[disturbances, document.activeElement.ariaLabel, document.hasFocus()]';
    expect(await bank.value(state)).toEqual([[], 'Search', true]);
    await bank.agent.ok('browser_click', { target: 'text=Urgent' });
    expect(await bank.value('chosen')).toBe(true);
  },
);
