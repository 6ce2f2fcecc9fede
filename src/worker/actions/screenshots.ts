import { fitImage, screenshot } from '../../protocol/commands/inspection.ts';
import { stage } from '../files/staging.ts';
import type { Feature } from '../session/feature.ts';
import { ask } from '../view/documents.ts';
import { beginAction } from './action-context.ts';
import { photograph, shrinkOf } from './photograph.ts';

export const screenshots: Feature = (session) => [
  session.onTab(screenshot, { use: 'read' }, async (params, on) => {
    const { format, fullPage, maxBytes, stageOriginal } = params;
    const { tab } = on;
    const { spec, masker } = session.host;
    const context = beginAction(session, on);
    const taken = await photograph(context, params);
    if (params.refs) await (await import('../debugging/draw-refs.ts')).drawRefs(context, taken);
    const { picture, target, density } = taken;
    const fitting = { base64: picture.shown, maxBytes, maxSide: spec.limits.screenshotSide };
    const jpeg =
      picture.shown.length > maxBytes ? await ask(await context.view.document(), 'fitImage', fitting) : undefined;
    const shrink = shrinkOf(context, picture, density) * (jpeg?.scale ?? 1);
    const stages = stageOriginal === 'always' || (stageOriginal === 'if reduced' && (jpeg || shrink < 1));
    const description = [
      `Screenshot of ${target?.label ?? (fullPage ? 'the whole page' : 'the viewport')}, ${picture.width}x${picture.height}.`,
      ...picture.notes,
      shrink < 1 && `Shown at ${Math.round(shrink * 100)}% of its size.`,
      jpeg && 'It is compressed to fit in a reply.',
    ];
    return {
      ...masker.maskData({ description: description.filter(Boolean).join(' '), notices: session.notices.take(tab) }),
      tabId: tab.id,
      locator: stageOriginal === 'always' ? await target?.describe('read') : undefined,
      base64: jpeg?.base64 ?? picture.shown,
      format: jpeg ? 'jpeg' : format,
      staged: stages ? await stage(spec, Buffer.from(picture.full, 'base64')) : undefined,
    };
  }),

  session.onTab(fitImage, { use: 'read', needsPage: () => false }, async (params, { tab }) =>
    ask(await session.views.of(tab.page).document(), 'fitImage', {
      ...params,
      maxSide: session.host.spec.limits.screenshotSide,
    }),
  ),
];
