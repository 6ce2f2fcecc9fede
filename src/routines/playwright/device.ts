import { WheelhouseError } from '../../base/errors.ts';
import type { Step } from '../../protocol/step.ts';

/** These do the same on any device, so they may come before the step that chooses one. */
const BEFORE_DEVICE = /^(navigate|reload|wait|resize|emulate_media)$/;

/** The device of the whole test. Playwright gives a context one device, when it makes it. */
export function deviceOf(steps: readonly Step[]): { name: string; hasTouch: boolean } | undefined {
  const first = steps.findIndex(({ options }) => options?.device);
  const name = steps[first]?.options?.device;
  if (!name) return undefined;
  const differing = steps.findIndex(({ action, options }, index) =>
    index < first ? !BEFORE_DEVICE.test(action) : action === 'resize' && options?.device !== name,
  );
  if (differing < 0) return { name, hasTouch: !name.startsWith('Desktop') };
  const message = `Step ${differing + 1} cannot be exported. It is not done on ${name}, and a test has one device.`;
  throw new WheelhouseError('failed_precondition', message, {
    next: 'Save the steps on each device as a routine of their own.',
  });
}
