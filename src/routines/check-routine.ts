import { WheelhouseError } from '../base/errors.ts';
import { shorten } from '../base/text.ts';
import { ROUTINE_VERSION, type Routine, routineSchema } from '../protocol/routine.ts';
import type { StepAction } from '../protocol/step.ts';
import { parameterUses } from './step-texts.ts';

const MAX_PARAMS = 100;
const MAX_CHARACTERS = 1_000_000;
const MAX_ISSUES = 5;

const NEED_LOCATOR: StepAction[] = [
  ...(['click', 'hover', 'drag', 'type', 'select', 'set_checked', 'drop'] as const),
  ...(['wait_for_element', 'read_text', 'read_attribute'] as const),
];
const NEED_VALUE: StepAction[] = [
  ...(['navigate', 'type', 'press', 'select', 'set_checked', 'evaluate', 'ask_human'] as const),
  ...(['wait_for_text', 'wait_for_text_gone', 'read_attribute'] as const),
];

/** Headers are matched to parameters in this form: `Due date`, `due_date` and `dueDate` are the same. */
export const foldName = (name: string) =>
  name
    .normalize('NFKD')
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, '');

function placeOf(path: PropertyKey[]): string {
  const [top, index, ...rest] = path.map(String);
  return shorten(top === 'steps' && index ? [`step ${Number(index) + 1}`, ...rest].join(' ') : path.join('.'), 100);
}

function faultsIn({ steps, params }: Routine): string[] {
  const names = Object.keys(params);
  if (names.length > MAX_PARAMS) return [`it has more than ${MAX_PARAMS} parameters`];
  const used = new Set(steps.flatMap((step) => parameterUses(step, names)).map(({ param }) => param));
  const folded = names.map(foldName);
  return [
    ...steps.flatMap(({ action, locator, value, options }, index) => [
      ...(action === 'page_tool' && !options?.tool ? [`step ${index + 1} (${action}) needs the option tool`] : []),
      ...(NEED_LOCATOR.includes(action) && !locator ? [`step ${index + 1} (${action}) needs a locator`] : []),
      ...(NEED_VALUE.includes(action) && value === undefined ? [`step ${index + 1} (${action}) needs a value`] : []),
    ]),
    ...names.filter((name) => !used.has(name)).map((name) => `no step uses the parameter {{${name}}}`),
    ...names
      .filter((name, index) => folded.indexOf(foldName(name)) < index)
      .map((name) => `the parameter ${name} differs from another only in case or punctuation`),
  ];
}

function invalid(faults: string[]): WheelhouseError {
  return new WheelhouseError(
    'invalid_argument',
    `That is no valid routine: ${faults.slice(0, MAX_ISSUES).join('; ')}.`,
    {
      next: 'Put that right, and try again.',
    },
  );
}

/** The routine, if it is whole and could run. */
export function checkRoutine(given: unknown): Routine {
  if (Object(given).version > ROUTINE_VERSION) {
    throw new WheelhouseError('failed_precondition', 'This routine was written by a newer Wheelhouse.', {
      next: 'Upgrade Wheelhouse.',
    });
  }
  const { data: routine, error } = routineSchema.safeParse(given);
  if (error) {
    throw invalid(
      error.issues.map((issue) => {
        const { message } = (issue.code === 'invalid_key' && issue.issues[0]) || issue;
        return [placeOf(issue.path), shorten(message, 600)].filter(Boolean).join(': ');
      }),
    );
  }
  const faults = JSON.stringify(routine).length > MAX_CHARACTERS ? ['it is over 1 MB'] : faultsIn(routine);
  if (faults.length > 0) throw invalid(faults);
  return routine;
}
