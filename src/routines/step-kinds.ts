import type { Step, StepAction } from '../protocol/step.ts';

const READS: StepAction[] = ['read', 'read_text', 'read_attribute', 'screenshot', 'download', 'save_pdf'];
const SETS_STATE: StepAction[] = [
  'navigate',
  'hover',
  'select',
  'set_checked',
  'set_slider',
  'select_tab',
  'resize',
  'emulate_media',
];

export const opensAddress = ({ action }: Pick<Step, 'action'>) => action === 'navigate' || action === 'open_tab';

export const onlyLooks = ({ action }: Step) => READS.includes(action) || /^(wait|verify)/.test(action);

/** Whether doing a step twice comes to the same as doing it once. */
export function isRepeatable(step: Step): boolean {
  const { action, options = {}, result } = step;
  if (action === 'type') return !options.submit && !options.append && options.replace === undefined;
  // A list or a box that loads a page has sent a form.
  if (SETS_STATE.includes(action)) return action === 'navigate' || !result.navigated;
  return action === 'ask_human' || (onlyLooks(step) && !options.append);
}
