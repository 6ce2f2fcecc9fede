import type { Locator } from '../../protocol/locator.ts';
import { PLACEHOLDER } from '../../protocol/secret-placeholder.ts';
import type { Step, StepResult } from '../../protocol/step.ts';
import type { Masker } from '../masking.ts';
import type { Tab } from '../session/tab.ts';
import type { PageDocument } from '../view/documents.ts';
import type { PageView, Target } from '../view/page-view.ts';
import type { Purpose } from '../walker/locators/describe-element.ts';
import { messagesIn, type Observed } from './page-messages.ts';

const ENTERS_TEXT = /^(type|select|accept_dialog)$/;

type Described = Pick<Step, 'action' | 'value' | 'options' | 'password'>;

/** A step whose input is about to be sent, or under way. */
export interface StepDraft extends Described {
  result: StepResult;
  /** If true, it counts as done even if the action fails afterwards. */
  finished?: boolean;
  locator?: Promise<Locator>;
  to?: Promise<Locator>;
  document?: PageDocument;
}

export type StepRecorder = ReturnType<typeof createStepRecorder>;

/** Whether a step may send a form, so that what the page says next is its answer. */
export const maySubmit = ({ action, options }: Described) =>
  /^(click|press|page_tool|mouse_up|accept_dialog|dismiss_dialog)$/.test(action) || options?.submit === true;

/** Text for a password field, or text that is a known secret of the site, is kept only as placeholders. */
export function withoutClearSecret<Some extends Described>(step: Some, masker: Masker, site: string | undefined): Some {
  const clear = [step.value ?? []].flat().map((text) => text.replace(PLACEHOLDER, ''));
  const secrets = site !== undefined && ENTERS_TEXT.test(step.action) ? masker.secrets.of([site]) : [];
  const password = step.password || secrets.some(({ find }) => clear.some((text) => find(text).length > 0));
  if (!password) return { ...step, password: undefined };
  return { ...step, password, value: clear.some((text) => text.trim()) ? undefined : step.value };
}

/** Options that are not set, or set to what they would be anyway, would only lengthen a saved routine. */
export function givenOptions(options: Step['options'] = {}): Step['options'] {
  const isUsual = (name: string, value: unknown) =>
    value === undefined ||
    value === false ||
    (Array.isArray(value) && value.length === 0) ||
    (name === 'count' && value === 1) ||
    (name === 'button' && value === 'left');
  const given = Object.entries(options).filter(([name, value]) => !isUsual(name, value));
  return given.length > 0 ? Object.fromEntries(given) : undefined;
}

/**
 * Collects the steps of one action.
 *
 * A target is described without a round trip of its own: the question is sent and not waited for. A page answers in
 * order, and every action asks something else of it before its first input, so the answer is of the page as it was.
 */
export function createStepRecorder(tab: Tab, view: PageView, masker: Masker) {
  const drafts: StepDraft[] = [];
  let before: Promise<Observed> | undefined;

  function aim(draft: StepDraft, target: Target, purpose?: Purpose): void {
    Object.assign(draft, { locator: target.describe(purpose), document: target.element.document });
    if (target.secret && ENTERS_TEXT.test(draft.action)) draft.password = true;
  }

  async function complete(draft: StepDraft, result: StepResult): Promise<Step> {
    const { action, value, password } = withoutClearSecret(draft, masker, draft.document?.site);
    const [locator, to] = await Promise.all([draft.locator, draft.to]);
    const options = givenOptions({ ...draft.options, to });
    return { action, locator, value, password, options, tab: tab.id, result: { ...result, ...draft.result } };
  }

  return {
    /** Call it as soon as the target is known. `to` is where a drag ends. */
    begin(step: Described, target?: Target, { purpose, to }: { purpose?: Purpose; to?: Target } = {}): StepDraft {
      const draft: StepDraft = { ...step, result: {}, to: to?.describe() };
      if (target) aim(draft, target, purpose);
      // What the page shows already is no answer to this step. During a dialog the page cannot be asked.
      if (maySubmit(step) && !step.action.endsWith('dialog')) before ??= messagesIn(view, draft.document);
      drafts.push(draft);
      return draft;
    },
    /** For a target that the page has drawn anew before the input. */
    aim,
    /** This text has turned out to go into a secret field. */
    notePassword(written: string): void {
      for (const draft of drafts) if ([draft.value].flat().some((text) => text === written)) draft.password = true;
    },
    current: () => drafts.at(-1),
    before: () => before,
    /** `result` is what followed the last of them. */
    all: (result: StepResult) =>
      Promise.all(drafts.map((draft) => complete(draft, draft === drafts.at(-1) ? result : {}))),
    finished: () => Promise.all(drafts.filter(({ finished }) => finished).map((draft) => complete(draft, {}))),
  };
}
