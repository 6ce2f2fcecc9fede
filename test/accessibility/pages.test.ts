import { expect, onTestFinished, test } from 'vitest';
import { DESKTOP, launchChromium, openDashboard, PHONE } from '../journeys/dashboard/person.ts';
import { showScene, tour } from '../journeys/dashboard/tour.ts';

async function faultsOf(person) {
  const { page } = person;
  const faults = await person.violations();

  await page.emulateMedia({ colorScheme: 'dark' });
  await page.setViewportSize(PHONE.viewport);
  faults.push(...(await person.violations(['color-contrast', 'scrollable-region-focusable'])));
  if (await page.evaluate(() => document.documentElement.scrollWidth > innerWidth)) faults.push('Wider than a phone');
  if ((await page.locator('b, img[src$=hostile]').count()) > 0) faults.push('Text became markup');

  await page.emulateMedia({ colorScheme: 'light' });
  await page.setViewportSize(DESKTOP.viewport);
  return [...faults, ...person.problems.splice(0)];
}

test('every page, empty, busy and failing, passes axe, fits a phone, keeps text as text and logs no error', {
  timeout: 600_000,
}, async () => {
  const chrome = await launchChromium();
  onTestFinished(() => chrome.close());
  const people = new Map();
  for await (const scene of tour()) {
    if (!people.has(scene.as)) people.set(scene.as, await openDashboard(chrome, scene.hub, { name: scene.as }));
    const person = people.get(scene.as);
    await showScene(person, scene);
    expect.soft(await faultsOf(person), scene.name).toEqual([]);
    await scene.leave?.(person);
    await person.page.goto('about:blank');
  }
  expect(people.size).toBeGreaterThan(1);
});
