import * as commands from '../../protocol/commands/actions.ts';
import { emulate } from '../session/emulation.ts';
import type { Feature } from '../session/feature.ts';
import { onAction } from './perform.ts';

export const emulation: Feature = (session) => [
  onAction(
    session,
    commands.resize,
    { intent: ({ width, height }) => ({ sentence: `Resize the page to ${width}x${height}` }) },
    async (context, { width, height }) => {
      await context.input(() => emulate(context.tab, { viewport: { width, height } }));
      await context.settle();
      const viewport = await context.ask(context.view.call('viewport'));
      context.steps.begin({ action: 'resize', options: { width, height } });
      context.facts = [{ kind: 'resized', width: viewport.width, height: viewport.height }];
      context.scrolled = true;
    },
  ),
  onAction(
    session,
    commands.emulateMedia,
    { intent: () => ({ sentence: 'Emulate media features' }) },
    async (context, { features }) => {
      await context.input(() => emulate(context.tab, { media: features }));
      const media = Object.fromEntries(Object.entries(features).filter(([, value]) => value !== undefined));
      context.steps.begin({ action: 'emulate_media', options: { media } });
      context.facts = [{ kind: 'media_set', features }];
    },
  ),
];
