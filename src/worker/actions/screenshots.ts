import { untilAborted } from '../../base/waiting.ts';
import { type IMAGE_FORMATS, screenshot } from '../../protocol/commands/inspection.ts';
import { stage } from '../files/staging.ts';
import type { Feature } from '../session/feature.ts';
import type { Tab } from '../session/tab.ts';
import type { Box } from '../view/page-view.ts';
import { beginAction } from './action-context.ts';
import { authorizeStep, findTarget, notInteractable } from './targets.ts';

/** Chromium draws nothing larger, and WebP holds nothing larger. */
const MAX_SIDE = 16_383;
const LOSSY_QUALITY = 80;

interface Shot {
  /** In CSS pixels of the document. */
  area: Box;
  beyondViewport: boolean;
  format: (typeof IMAGE_FORMATS)[number];
}

async function capture({ cdp }: Tab, { area, beyondViewport, format }: Shot, scale: number): Promise<string> {
  const { data } = await cdp.send('Page.captureScreenshot', {
    format,
    quality: format === 'png' ? undefined : LOSSY_QUALITY,
    clip: { ...area, scale },
    captureBeyondViewport: beyondViewport,
  });
  return data;
}

export const screenshots: Feature = (session) => [
  session.onTab(screenshot, { use: 'read' }, async ({ target: query, format, fullPage, devicePixels, toFile }, on) => {
    const { tab, signal } = on;
    const { spec, masker } = session.host;
    const context = beginAction(session, on);
    let target = query === undefined ? undefined : await findTarget(context, query);
    if (target) {
      await authorizeStep(context, { action: 'browser_take_screenshot', verb: 'Take a screenshot of' }, target);
      if (!target.visible) throw notInteractable(`${target.label} is not visible.`, 'Open what holds it first.');
      await target.call('reveal');
      await context.view.call('drawn');
      target = await target.refresh();
    } else await on.authorize({ action: 'browser_take_screenshot', sentence: 'Take a screenshot' });

    const [{ cssVisualViewport: view, cssContentSize }, { width, height, pixelRatio }] = await Promise.all([
      tab.cdp.send('Page.getLayoutMetrics'),
      context.view.call('viewport'),
    ]);
    const inView = target?.box ?? { x: 0, y: 0, width, height };
    const wanted = fullPage ? cssContentSize : { ...inView, x: inView.x + view.pageX, y: inView.y + view.pageY };
    const side = (length: number) => Math.max(1, Math.min(Math.round(length), MAX_SIDE));
    const area = { x: wanted.x, y: wanted.y, width: side(wanted.width), height: side(wanted.height) };
    const fits =
      inView.x >= 0 && inView.y >= 0 && inView.x + inView.width <= width && inView.y + inView.height <= height;
    const shot = { area, format, beyondViewport: Boolean(fullPage) || !fits };

    const density = devicePixels ? pixelRatio : 1;
    const shrink = Math.min(1, spec.limits.screenshotSide / (Math.max(area.width, area.height) * density));
    const full = await untilAborted(capture(tab, shot, density / pixelRatio), signal);
    const base64 = shrink < 1 ? await capture(tab, shot, (shrink * density) / pixelRatio) : full;
    const description = [
      `Screenshot of ${target?.label ?? (fullPage ? 'the whole page' : 'the viewport')}, ${area.width}x${area.height}.`,
      wanted.height > MAX_SIDE + 1 && `The page is ${Math.round(wanted.height)} px high; scroll to see the rest.`,
      shrink < 1 && `Shown at ${Math.round(shrink * 100)}% of its size.`,
    ];
    return {
      ...masker.maskData({ description: description.filter(Boolean).join(' '), notices: session.notices.take(tab) }),
      base64,
      staged: toFile || shrink < 1 ? await stage(spec, Buffer.from(full, 'base64')) : undefined,
    };
  }),
];
