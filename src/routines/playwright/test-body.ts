import { WheelhouseError } from '../../base/errors.ts';
import type { Routine } from '../../protocol/routine.ts';
import type { Step, StepAction } from '../../protocol/step.ts';
import { ACTION_WRITERS, filesCode, partsOf, type StepParts, type StepWriter } from './actions.ts';
import { ASSERTION_WRITERS, arrivalAssertion } from './assertions.ts';
import type { Scope } from './scope.ts';

type Answer = 'accept_dialog' | 'dismiss_dialog';

const WRITERS: Record<Exclude<StepAction, Answer | 'open_tab'>, StepWriter> = {
  ...ACTION_WRITERS,
  ...ASSERTION_WRITERS,
};

const PAGE_DIALOGS = ['alert', 'confirm', 'prompt', 'beforeunload'];
/** They change nothing, so what follows them was set off by an earlier step. */
const PASSIVE = /^(wait|verify|read|screenshot|select_tab)/;
/** They do not wait for an element, and so would cut off or miss what an earlier step has started. */
const IMPATIENT =
  /^(navigate|back|forward|reload|open_tab|close_tab|read|evaluate|screenshot|download|save_pdf|verify_console)/;

const isAnswer = (action: StepAction): action is Answer => action === 'accept_dialog' || action === 'dismiss_dialog';

/**
 * Writes the statements of the test.
 *
 * Playwright must listen for a dialog, popup, download or file chooser before the action that sets it off, while a
 * routine tells of it afterwards. So each step that acts starts a block, and later steps add listeners to its top.
 */
export function testBody(routine: Routine, scope: Scope): string[] {
  const blocks: { listeners: string[]; statements: string[] }[] = [];
  const isolatedContexts = new Map<string, string>();
  /** The variable of each page's context, where that is not the test's own. */
  const contextOf = new Map<string, string>();
  let block = startBlock();
  let requestsMayBePending = false;
  let dialogType: string | undefined;

  function startBlock() {
    const started = { listeners: [] as string[], statements: [] as string[] };
    blocks.push(started);
    return started;
  }

  function listen(name: string, code: string): string {
    const promise = scope.variable(`${name}Promise`);
    block.listeners.push(`const ${promise} = ${code};`);
    return promise;
  }

  function awaitRequests(): void {
    if (!requestsMayBePending) return;
    scope.helper('watchRequests');
    block.statements.push('await requestsAnswered();');
    requestsMayBePending = false;
  }

  function openTab({ tab, options }: Step): string[] {
    const isolated = options?.isolatedContext;
    const lines: string[] = [];
    if (isolated !== undefined && !isolatedContexts.has(isolated)) {
      isolatedContexts.set(isolated, scope.variable('isolatedContext'));
      lines.push(`const ${isolatedContexts.get(isolated)} = await context.browser()!.newContext();`);
    }
    const context = (isolated !== undefined && isolatedContexts.get(isolated)) || 'context';
    const page = scope.addPage(tab);
    contextOf.set(page, context);
    return [...lines, `const ${page} = await ${context}.newPage();`];
  }

  /** The action that opened a dialog ends only once that is answered, so the answer is part of the listener. */
  function answerDialog({ action, page, value, text }: StepParts): string[] {
    if (dialogType !== undefined && !PAGE_DIALOGS.includes(dialogType)) {
      if (action === 'dismiss_dialog') return [];
      throw new WheelhouseError(
        'failed_precondition',
        "It accepts one of the browser's own prompts, which a test is never shown.",
        {
          next: "Remove the step from a copy of the routine, and grant that in Playwright's `permissions` option.",
        },
      );
    }
    const promptText =
      value !== undefined ? scope.typedText(text) : dialogType === 'prompt' ? 'dialog.defaultValue()' : '';
    const answer = action === 'accept_dialog' ? `dialog.accept(${promptText})` : 'dialog.dismiss()';
    const earlier = block.listeners.filter((line) => line.startsWith('const dialogPromise')).length;
    const context = contextOf.get(page) ?? 'context';
    const event =
      earlier === 0
        ? `${context}.waitForEvent('dialog')`
        : `${scope.helper('nthEvent')}<Dialog>(${context}, 'dialog', ${earlier + 1})`;
    return [`await ${listen('dialog', `${event}.then((dialog) => ${answer})`)};`];
  }

  function popups({ page, result }: StepParts): string[] {
    const context = contextOf.get(page) ?? 'context';
    return (result.newTabs ?? []).map(({ tab }, index) => {
      const event =
        index === 0
          ? `${context}.waitForEvent('page')`
          : `${scope.helper('nthEvent')}<Page>(${context}, 'page', ${index + 1})`;
      const popup = scope.addPage(tab);
      contextOf.set(popup, context);
      return `const ${popup} = await ${listen('popup', event)};`;
    });
  }

  function downloads({ page, result }: StepParts): string[] {
    return (result.downloads ?? []).flatMap((_, index) => {
      const event =
        index === 0
          ? `${page}.waitForEvent('download')`
          : `${scope.helper('nthEvent')}<Download>(${page}, 'download', ${index + 1})`;
      const download = scope.variable('download');
      return [
        `const ${download} = await ${listen('download', event)};`,
        `await ${download}.saveAs(test.info().outputPath(${download}.suggestedFilename()));`,
      ];
    });
  }

  function statementsOf(parts: StepParts): string[] {
    const { action, page, locator, value } = parts;
    if (isAnswer(action)) return answerDialog(parts);
    if (action === 'open_tab') return value ? WRITERS.navigate(parts) : [];
    if (action !== 'upload' || locator) return WRITERS[action](parts);
    const chooser = listen('fileChooser', `${page}.waitForEvent('filechooser')`);
    return [`await (await ${chooser}).setFiles(${filesCode(parts)});`];
  }

  function write(step: Step, number: number): void {
    const { action, locator, result } = step;
    const continuesBlock = PASSIVE.test(action) || isAnswer(action) || (action === 'upload' && !locator);
    if (IMPATIENT.test(action)) awaitRequests();
    if (action === 'open_tab') block.statements.push(...openTab(step));
    if (!continuesBlock) block = startBlock();
    const parts = partsOf(scope, step, number);
    block.statements.push(...statementsOf(parts));
    if (action !== 'open_tab') block.statements.push(...popups(parts));
    block.statements.push(...downloads(parts));
    if (routine.steps[number]?.action !== 'verify_url') block.statements.push(...arrivalAssertion(parts, routine));
    if (!PASSIVE.test(action)) requestsMayBePending = !IMPATIENT.test(action) || action === 'evaluate';
    else if (/^(verify|wait_for)/.test(action)) requestsMayBePending = false;
    dialogType = result.dialog?.type;
  }

  for (const [index, step] of routine.steps.entries()) {
    try {
      write(step, index + 1);
    } catch (error) {
      if (!(error instanceof WheelhouseError)) throw error;
      throw new WheelhouseError(error.code, `Step ${index + 1} cannot be exported. ${error.message}`, {
        next: error.next,
      });
    }
  }
  awaitRequests();
  return blocks.flatMap(({ listeners, statements }) => [...listeners, ...statements]);
}
