import { showsWords } from '../base/wording.ts';
import type { Locator } from '../protocol/locator.ts';
import type { Step } from '../protocol/step.ts';
import { parameterUses } from './step-texts.ts';

/** What was seen of a record as it was picked: the rest of its row, and the title of the page that this led to. */
function textsOf({ locator, result }: Step): string[] {
  const { name, row = [], restOfRow = [] } = locator ?? {};
  return [name, ...row, ...restOfRow, result.navigated && result.title].filter((text) => typeof text === 'string');
}

function without(locator: Locator, recordTexts: string[]): Locator {
  const lasting = { ...locator };
  for (const part of ['section', 'after', 'before'] as const) {
    const text = locator[part];
    const isNeeded = locator.mustMatch?.includes(part) || (part === 'section' && locator.inDialog);
    if (!text || isNeeded || !recordTexts.some((known) => showsWords(known, text))) continue;
    delete lasting[part];
    if (part === 'section') delete lasting.sectionRole;
  }
  return lasting;
}

/**
 * Once a parameter has picked a record, later pages show that record's own texts, such as its title as a heading.
 * Another record will have others, so no target is found by them. `done` are the same steps as they were done.
 */
export function withoutRecordTexts(steps: Step[], done: Step[], params: string[]): Step[] {
  const recordTexts: string[] = [];
  return steps.map((step, index) => {
    const lasting = step.locator ? { ...step, locator: without(step.locator, recordTexts) } : step;
    const picks = parameterUses(step, params).some(({ kind }) => kind === 'target' || kind === 'address');
    if (picks && done[index]) recordTexts.push(...textsOf(done[index]));
    return lasting;
  });
}
