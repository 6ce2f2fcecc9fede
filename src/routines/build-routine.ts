// From the steps of one run to a routine: values become parameters, and what belongs to that run alone is dropped.
import { WheelhouseError } from '../base/errors.ts';
import { showsWords } from '../base/wording.ts';
import { forParameters, type Locator } from '../protocol/locator.ts';
import { ROUTINE_VERSION, type Routine } from '../protocol/routine.ts';
import type { Step, StepResult } from '../protocol/step.ts';
import { checkRoutine } from './check-routine.ts';
import { type Example, withPlaceholders } from './find-examples.ts';
import type { DoneStep } from './recent-steps.ts';
import { withoutRecordTexts } from './record-texts.ts';
import { isRepeatable, opensAddress } from './step-kinds.ts';
import { mapTexts, parameterUses } from './step-texts.ts';

/** What stands in a step's value where a password was. */
const MASK = '•••';

/** The label of the tab in which a routine starts. Its steps leave it out. */
export const FIRST_TAB = 'tab1';

const refuse = (message: string, next: string) =>
  new WheelhouseError('invalid_argument', `Nothing was saved. ${message}`, { next });

/** A query often holds a token, and is not compared. */
const withoutQuery = (address: string) => address.replace(/\?[^#]*/g, '').replace(/#(?!!?\/).*/s, '');

function lastingResult({ url, title: _, output: __, file: ___, status, ...result }: StepResult): StepResult {
  return {
    ...result,
    ...(url && result.navigated && { url: withoutQuery(url) }),
    ...(status !== undefined && status >= 400 && { status }),
  };
}

function lastingLocator(locator: Locator, values: string[]): Locator {
  const lasting = { ...forParameters(locator, values) };
  // A neighbour that shows a value is only an echo of it, unless it is what tells the element from others.
  for (const side of ['after', 'before'] as const) {
    const isEcho = values.some((value) => showsWords(lasting[side] ?? '', value));
    if (isEcho && !lasting.mustMatch?.includes(side)) delete lasting[side];
  }
  return lasting;
}

/** One step, with placeholders where the examples' values were. */
export function generalize(step: Step, examples: readonly Example[]): Step {
  const { locator, options, value } = step;
  // Typing "Search" into the box called Search does not make the box's name a parameter.
  const namesOwnField = ([, example]: Example) =>
    step.action === 'type' && value === example && locator?.name?.toLowerCase() === example.toLowerCase();
  const inTargets = examples.filter((example) => !namesOwnField(example));
  const values = inTargets.map(([, example]) => example);
  const lasting = {
    ...step,
    ...(locator && { locator: lastingLocator(locator, values) }),
    ...(options?.to && { options: { ...options, to: lastingLocator(options.to, values) } }),
    result: lastingResult(step.result),
  };
  const general = mapTexts(lasting, (text, kind) =>
    withPlaceholders(text, kind, kind === 'target' ? inTargets : examples),
  );
  if (step.action === 'set_checked' && general.value !== value) delete general.result.checked;
  if (Object.values(general.options ?? {}).every((option) => option === undefined)) delete general.options;
  return general;
}

/** Replaces the ids that tabs had with labels. `labels` has those that are known already, by id, and gains the rest. */
export function withTabLabels(steps: Step[], labels = new Map<string, string>()): Step[] {
  function labelOf(id: string, opened: boolean): string {
    const taken = [...labels.values()];
    let number = opened ? 2 : 1;
    while (taken.includes(`tab${number}`)) number++;
    const label = labels.get(id) ?? `tab${number}`;
    labels.set(id, label);
    return label;
  }
  return steps.map(({ tab: id, result: { newTabs, ...result }, ...step }) => {
    const opens = step.action === 'open_tab';
    const own = opens ? (newTabs?.[0]?.tab ?? id) : id;
    const tab = own && labelOf(own, opens);
    const opened = newTabs?.map((other) => ({ tab: labelOf(other.tab, true), url: withoutQuery(other.url) }));
    return {
      ...step,
      ...(tab && tab !== FIRST_TAB && { tab }),
      result: { ...result, ...(opened && { newTabs: opened }) },
    };
  });
}

export const hidesPassword = ({ password, value, action }: Step) =>
  value === undefined ? password === true : action !== 'evaluate' && typeof value === 'string' && value.includes(MASK);

/** Gives each password a parameter: the one whose example it is, or else one named after its field. */
function withPasswordParameters(done: DoneStep[], examples: Example[], digestOf: (text: string) => string) {
  const byDigest = new Map(examples.map(([param, value]) => [digestOf(value), param]));
  const passwords = new Set<string>();

  function newName(step: Step): string {
    const words = opensAddress(step) ? ['address'] : ((step.locator?.name ?? '').toLowerCase().match(/[a-z]+/g) ?? []);
    const stem = words.length > 0 && words.length <= 3 ? words.join('_').slice(0, 35) : 'password';
    const isTaken = (name: string) => passwords.has(name) || examples.some(([param]) => param === name);
    let name = stem;
    for (let number = 2; isTaken(name); number++) name = `${stem}_${number}`;
    return name;
  }

  const placeholders = done.map(({ step, passwordDigest }) => {
    if (!hidesPassword(step)) return undefined;
    const param = byDigest.get(passwordDigest ?? '') ?? newName(step);
    if (passwordDigest) byDigest.set(passwordDigest, param);
    passwords.add(param);
    // An address with a credential in it is not kept at all, so the parameter is the whole of it.
    return opensAddress(step) && step.value !== undefined ? `{{${param}|url}}` : `{{${param}}}`;
  });
  return { passwords, placeholders };
}

function requireDistinct(examples: Example[], steps: Step[]): void {
  for (const [param, value] of examples) {
    if (!value.trim()) throw refuse(`The value of ${param} is empty.`, 'Give the value that was used this time.');
    const [twin] = examples.find(([other, same]) => other !== param && same === value) ?? [];
    if (twin) {
      const next = 'Do the task with a different value for each, or make them one parameter.';
      throw refuse(`${param} and ${twin} have the same value, so their places cannot be told apart.`, next);
    }
    if (steps.some((step) => parameterUses(step, [param]).length > 0)) {
      throw refuse(`A step already holds the text {{${param}}}.`, 'Give the parameter another name.');
    }
  }
}

function requireUsed([param, value]: Example, steps: Step[]): void {
  if (steps.some((step) => parameterUses(step, [param]).length > 0)) return;
  const inScript = steps.some((step) => step.action === 'evaluate' && step.value?.includes(value));
  throw inScript
    ? refuse(
        `The value of ${param} appears only in a script, where it could run as code.`,
        'Do that step with the tools that type and click.',
      )
    : refuse(
        `The value of ${param} appears in none of these steps.`,
        'Give it as it was typed, chosen or opened, or as it names a target or its row. Or choose other steps.',
      );
}

/**
 * The last step that sends something expects to stay on its page, if it did. No later step need notice that it led to
 * a sign-in page. `done` are the same steps as they were done.
 */
function withLastPage(steps: Step[], done: Step[]): Step[] {
  const index = done.findLastIndex((step) => !isRepeatable(step));
  const [last, { url, navigated, tabClosed } = {}] = [steps[index], done[index]?.result];
  // A page that it led to may have come only during a later wait.
  const stayed = done.slice(index).every(({ result }) => (result.url ?? url) === url);
  if (!last || !url || navigated || tabClosed || !stayed) return steps;
  return steps.with(index, { ...last, result: { ...last.result, url: withoutQuery(url) } });
}

interface Draft {
  name: string;
  description?: string;
  done: DoneStep[];
  /** Each parameter, with the value that it had. */
  values: Record<string, string>;
}

export function buildRoutine({ name, description, done, values }: Draft, digestOf: (text: string) => string): Routine {
  const given = Object.entries(values);
  const asDone = withTabLabels(done.map(({ step }) => step));
  requireDistinct(given, asDone);
  const { passwords, placeholders } = withPasswordParameters(done, given, digestOf);
  const steps = asDone.map((step, index) => {
    const general = generalize(step, given);
    const placeholder = placeholders[index];
    return placeholder ? { ...general, value: String(general.value ?? MASK).replaceAll(MASK, placeholder) } : general;
  });
  const examples = given.filter(([param]) => !passwords.has(param));
  for (const example of examples) requireUsed(example, steps);
  const params = Object.fromEntries([
    ...examples.map(([param, value]) => [param, { default: value }]),
    ...[...passwords].map((param) => [param, { password: true }]),
  ]);
  return checkRoutine({
    version: ROUTINE_VERSION,
    name,
    description,
    params,
    steps: withoutRecordTexts(withLastPage(steps, asDone), asDone, Object.keys(params)),
  });
}
