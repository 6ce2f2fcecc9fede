import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { inject, test } from 'vitest';
import { DESKTOP, launchChromium, PHONE } from './person.ts';
import { stageScene, tour } from './tour.ts';

/** All four looks of a scene in one picture. */
async function contactSheet(chrome, pictures) {
  const page = await chrome.newPage({ viewport: { width: 1850, height: 900 } });
  const images = pictures.map((picture) => `<img src="data:image/png;base64,${picture.toString('base64')}">`);
  const style =
    'display:grid; grid-template-columns:1440px 390px; gap:20px; align-items:start; margin:0; background:gray';
  await page.setContent(`<body style="${style}">${images.join('')}`);
  const sheet = await page.screenshot({ fullPage: true });
  await page.close();
  return sheet;
}

/** For docs/screenshot.png: just as tall as the screen needs. */
async function coverPicture({ page }, folder) {
  await page.emulateMedia({ colorScheme: 'light' });
  await page.setViewportSize({ width: 1440, height: 757 });
  await page.screenshot({ path: join(folder, 'screenshot.png'), animations: 'disabled' });
}

// Run by scripts/screenshots.js. The test harness needs vitest around it.
test('writes SCENE.DEVICE.THEME.png, and the sheet SCENE.png, for each scene that matches', async () => {
  const [folder, pattern] = [inject('folder'), new RegExp(inject('pattern'))];
  mkdirSync(folder, { recursive: true });
  const chrome = await launchChromium();
  try {
    for await (const scene of tour()) {
      if (!pattern.test(scene.name)) continue;
      const pictures = { light: [], dark: [] };
      for (const [device, options] of Object.entries({ desktop: DESKTOP, phone: PHONE })) {
        const person = await stageScene(chrome, scene, options);
        await person.page.waitForFunction(() =>
          [...document.images].every((image) => image.complete || image.loading === 'lazy'),
        );
        // A request's answers wake a moment after it appears.
        await person.page.locator('button:disabled', { hasText: /^(Deny|No|Decline)$/ }).waitFor({ state: 'detached' });
        for (const colorScheme of Object.keys(pictures)) {
          await person.page.emulateMedia({ colorScheme });
          const path = join(folder, `${scene.name}.${device}.${colorScheme}.png`);
          pictures[colorScheme].push(await person.page.screenshot({ path, animations: 'disabled' }));
        }
        if (scene.name === 'approval' && device === 'desktop') await coverPicture(person, folder);
        await scene.leave?.(person);
        await person.close();
      }
      writeFileSync(join(folder, `${scene.name}.png`), await contactSheet(chrome, Object.values(pictures).flat()));
    }
  } finally {
    await chrome.close();
  }
});
