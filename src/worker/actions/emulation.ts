import * as commands from '../../protocol/commands/actions.ts';
import { findDevice, unknownDevice } from '../emulation/devices.ts';
import { metricsOf } from '../emulation/overrides.ts';
import type { Feature } from '../session/feature.ts';
import { urlOf } from '../session/tab.ts';
import type { ActionContext } from './action-context.ts';
import { onAction } from './perform.ts';

interface Resize {
  device?: string;
  size?: { width: number; height: number };
}

function sentenceOf({ device, size }: Resize): string {
  if (!device) return size ? `Resize the page to ${size.width}x${size.height}` : "Give the page the window's size";
  return `Emulate the device ${device}`;
}

async function resize(context: ActionContext, { device: name, size }: Resize): Promise<void> {
  const { tab, session } = context;
  const device = name === undefined ? undefined : findDevice(name);
  if (name !== undefined && !device) throw unknownDevice(name);
  const earlier = tab.emulation.device ?? undefined;
  await context.input(() => session.emulator.emulate(tab, { device: device?.name ?? null, viewport: size ?? null }));
  await context.settle();
  const { width, height } =
    metricsOf(tab.emulation, session.host.spec) ?? (await context.ask(context.view.call('viewport')));
  context.steps.begin({ action: 'resize', options: { ...size, ...(device && { device: device.name }) } });
  context.facts = [
    {
      kind: 'resized',
      width,
      height,
      device: device && { name: device.name, pixelRatio: device.deviceScaleFactor, touch: device.hasTouch },
      left: device ? undefined : earlier,
      needsReload: (device?.name !== earlier && /^https?:/.test(urlOf(tab))) || undefined,
    },
  ];
  context.scrolled = true;
}

export const emulation: Feature = (session) => [
  onAction(session, commands.resize, { intent: (params) => ({ sentence: sentenceOf(params) }) }, resize),
  onAction(
    session,
    commands.emulateMedia,
    { intent: () => ({ sentence: 'Emulate media features' }) },
    async (context, { features }) => {
      await context.input(() => session.emulator.emulate(context.tab, { media: features }));
      const media = Object.fromEntries(Object.entries(features).filter(([, value]) => value !== undefined));
      context.steps.begin({ action: 'emulate_media', options: { media } });
      context.facts = [{ kind: 'media_set', features }];
    },
  ),
];
