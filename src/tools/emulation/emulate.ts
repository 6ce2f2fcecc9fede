import { z } from 'zod';
import { WheelhouseError } from '../../base/errors.ts';
import {
  type Conditions,
  locationSchema,
  setConditions,
  tabConditionsShape,
} from '../../protocol/commands/emulation.ts';
import { TAB_ARGUMENTS } from '../page-arguments.ts';
import { defineTool } from '../tool.ts';

const DEFAULT_ACCURACY_M = 10;

function parseLocation(text: string) {
  if (text.trim().toLowerCase() === 'none') return null;
  const numbers = text.split(',').map((part) => (part.trim() ? Number(part) : Number.NaN));
  const [latitude, longitude, accuracy = DEFAULT_ACCURACY_M] = numbers;
  const { data } = locationSchema.safeParse({ latitude, longitude, accuracy });
  if (data && numbers.length <= 3) return data;
  throw new WheelhouseError('invalid_argument', '`geolocation` is not a place on Earth.', {
    next: 'Give latitude (-90 to 90) and longitude (-180 to 180), such as "48.858,2.294"; or "none".',
  });
}

function describe({ network, cpuSlowdown, bypassServiceWorkers, location }: Conditions): string {
  const ofTab = [
    network && `a ${network} network`,
    cpuSlowdown && `a CPU ${cpuSlowdown} times slower`,
    bypassServiceWorkers && 'no service workers',
  ].filter(Boolean);
  const place = location && ` Sites are told that the browser is at ${location.latitude},${location.longitude}.`;
  return `The tab ${ofTab.length > 0 ? `has ${ofTab.join(', ')}` : 'runs at full speed'}.${place ?? ''}`;
}

export const emulate = defineTool({
  name: 'browser_emulate',
  description:
    "Slow the tab's network or CPU, or set the browser's location. What is left out stays, also after a sleep. " +
    'For a phone, use browser_resize.',
  input: {
    network: tabConditionsShape.network,
    cpuSlowdown: tabConditionsShape.cpuSlowdown.describe('4 is a mid-range phone; 1 resets'),
    geolocation: z.string().max(100).optional().describe('"latitude,longitude[,accuracy in m]", or "none"'),
    bypassServiceWorkers: tabConditionsShape.bypassServiceWorkers,
    ...TAB_ARGUMENTS,
  },
  access: { effect: 'act' },
  policy: { checks: 'target', intent: () => ({ sentence: 'Emulate a network, a processor or a location' }) },
  audit: { arguments: ['network', 'cpuSlowdown', 'geolocation', 'bypassServiceWorkers'] },
  async run({ network, cpuSlowdown, bypassServiceWorkers, geolocation }, { send }) {
    const location = geolocation === undefined ? undefined : parseLocation(geolocation);
    const conditions = await send(setConditions, { network, cpuSlowdown, bypassServiceWorkers, location });
    return { text: describe(conditions), data: conditions };
  },
});
