import { WheelhouseError } from '../../base/errors.ts';
import { nearest, shorten } from '../../base/text.ts';
import { fence, quote } from '../../base/untrusted.ts';
import type { ActionFact } from '../../protocol/action-facts.ts';
import { mapInput, PASSWORD_MARK, type PageToolInput } from '../../protocol/page-tool-input.ts';
import type { ActionContext } from '../actions/action-context.ts';
import { REPLY_MS } from '../actions/settle.ts';
import { isSecretName } from '../logs/redaction.ts';
import { addressesOf } from '../secrets/mask-nodes.ts';
import type { SessionDeps } from '../session/feature.ts';
import { urlOf } from '../session/tab.ts';
import { READ_INTENT } from '../session/tab-command.ts';
import { ask } from '../view/documents.ts';
import type { ToolForm } from '../walker/tool-form.ts';
import { namesOf } from './announce.ts';
import { fitInput, missingFrom } from './fit-input.ts';
import { intentOf } from './intent.ts';
import { type Answer, type Invocation, invoke } from './invocations.ts';
import { type PageTool, toolsOf } from './registry.ts';

const LONGEST_WAIT_MS = 30_000;
const POLL_MS = 50;
/** Of an error, a schema in one, or an answer that comes after its call. */
const MAX_ASIDE_CHARACTERS = 2000;

type State = Extract<ActionFact, { kind: 'page_tool_called' }>['state'];

/** Mask before cutting, so that no half of a secret is left. */
export const masked = ({ host }: SessionDeps, { document }: PageTool, text: string) =>
  host.masker.mask(text, addressesOf(document));

const aside = (session: SessionDeps, tool: PageTool, text: string) =>
  fence(shorten(masked(session, tool, text), MAX_ASIDE_CHARACTERS));

/** Pages register their tools late, so a missing one is waited for as a selector is. */
async function findTool({ session, tab, call, signal, authorize }: ActionContext, label: string): Promise<PageTool> {
  const until = Math.min(Date.now() + session.host.spec.limits.targetWaitMs, call.deadline - REPLY_MS);
  for (;;) {
    const tools = toolsOf(session.views, tab.page);
    const tool = tools.find((each) => each.label === label);
    if (tool) return tool;
    if (Date.now() < until) {
      await tab.changed.next(POLL_MS, signal);
      continue;
    }
    await authorize(READ_INTENT);
    const labels = tools.map((each) => each.label);
    const meant = labels.find((each) => each.startsWith(`${label}@`)) ?? nearest(label, labels);
    const offered =
      tools.length > 0 ? `It offers ${namesOf(tools)}.` : 'It offers none. Use the tools that click and type.';
    throw new WheelhouseError('not_found', `The page has no tool ${quote(shorten(label, 150))}.`, {
      next: meant ? `Did you mean ${quote(meant)}?` : offered,
    });
  }
}

/** What goes into a secret field, or under a name such as `password`, is a secret of the site from now on. */
function withoutPasswords({ session }: ActionContext, tool: PageTool, input: PageToolInput, form?: ToolForm) {
  const { secrets } = session.host.masker;
  const { site } = tool.document;
  const passwords = new Set<string>();
  const shown = mapInput(input, (value, key) => {
    const isSecret = isSecretName(key) || form?.fields.some(({ name, secret }) => secret && name === key);
    if (!isSecret || typeof value === 'boolean' || value === '') return value;
    passwords.add(String(value));
    secrets.add({ value: String(value), kind: 'field', site });
    return PASSWORD_MARK;
  });
  // A step has one value. With several, a repeat lacks them, which is better than giving each the same.
  const forStep =
    passwords.size > 1 ? mapInput(shown, (value) => (value === PASSWORD_MARK ? undefined : value)) : shown;
  return { shown, forStep, password: passwords.size === 1 };
}

/** Waits until the tool answers, or until something else must happen first. */
async function awaitAnswer(context: ActionContext, tool: PageTool, invocation: Invocation, held: Set<string>) {
  const { session, tab, call, signal } = context;
  if (tool.backendNodeId !== undefined && !tool.annotations?.autosubmit) return 'filled';
  const until = Math.min(Date.now() + LONGEST_WAIT_MS, call.deadline - 2 * REPLY_MS);
  const earlierTabs = new Set(session.tabs.list());
  const isBlocked = () =>
    tab.prompts.open ?? tab.fileChooser ?? session.guard.requests.waitingIds().find((id) => !held.has(id));
  // Chromium never answers for a form whose result goes to another tab.
  const hasOpenedTab = () => session.tabs.list().some((other) => other.openerId === tab.id && !earlierTabs.has(other));
  invocation.onAnswer = () => tab.changed.notify();
  while (!invocation.answer) {
    if (tool.document.gone) return 'page_left';
    if (isBlocked()) return 'running';
    if (tool.backendNodeId !== undefined && hasOpenedTab()) return 'answered';
    if (Date.now() >= until) return 'late';
    await tab.changed.next(POLL_MS, signal);
  }
  return 'answered';
}

/** An answer that comes after a dialog, an approval or a click on the form's button goes into the next reply. */
function tellLater({ session, tab }: ActionContext, tool: PageTool, invocation: Invocation): void {
  invocation.onAnswer = ({ failed, text, fromNextPage }) => {
    if (fromNextPage || session.host.takeover.wasPrivate) return;
    const news = `The page's tool ${quote(tool.label)} has now ${failed ? 'failed' : 'answered'}`;
    session.notices.add(text ? `${news}:\n${aside(session, tool, text)}` : `${news}.`, tab);
  };
}

/** The next page may be on a site that the caller may not read. */
function mayShow({ view }: ActionContext, { document }: PageTool, { fromNextPage }: Answer): boolean {
  const present = view.documents().filter(({ frameId }) => frameId === document.frameId);
  return !fromNextPage || (present.length > 0 && present.every(({ origin }) => origin === document.origin));
}

/** Returns the tool's answer, masked, if it gave one. */
export async function callTool(
  context: ActionContext,
  label: string,
  given: PageToolInput,
): Promise<string | undefined> {
  const { session, tab, call } = context;
  const tool = await findTool(context, label);
  const input = fitInput(given, tool.inputSchema);
  const form =
    tool.backendNodeId === undefined ? undefined : await context.ask(ask(tool.document, 'toolForm', tool.name));
  const missing = missingFrom(input, tool.inputSchema);
  if (missing.length > 0) {
    const schema = aside(session, tool, JSON.stringify(tool.inputSchema));
    throw new WheelhouseError('invalid_argument', `\`input\` lacks ${quote(shorten(missing.join(', '), 200))}.`, {
      next: `The tool takes:\n${schema}`,
    });
  }
  const { shown, forStep, password } = withoutPasswords(context, tool, input, form);
  await context.authorize(intentOf({ tool, form, input: shown, pageUrl: shorten(urlOf(tab), 4000) }));
  const present = toolsOf(session.views, tab.page).find((each) => each.label === label);
  if (present?.document !== tool.document || present.description !== tool.description) {
    throw new WheelhouseError('stale_ref', 'The page changed the tool just before the call, so nothing was done.', {
      next: 'List its tools, and try again.',
    });
  }

  const step = context.steps.begin({ action: 'page_tool', password, options: { tool: label, input: forStep } });
  step.document = tool.document;
  const report = (state: State) => {
    context.facts = [{ kind: 'page_tool_called', name: label, state }];
  };
  report('running');
  const held = new Set(session.guard.requests.waitingIds());
  const frame = tab.page.frames().find((each) => !tool.document.isTop && each.url() === tool.document.url);
  let started: Promise<Invocation> | undefined;
  try {
    const invocation = await context.input(() => (started = invoke(tool, input)), frame);
    const state = await awaitAnswer(context, tool, invocation, held);
    if (state === 'late') {
      await invocation.cancel();
      throw new WheelhouseError('outcome_unknown', 'The tool gave no answer in time, and was told to stop.', {
        next: 'It may have acted. Take a snapshot before you call it again.',
      });
    }
    await context.settle();
    const { answer } = invocation;
    report(answer ? 'answered' : state);
    if (!answer || !mayShow(context, tool, answer)) return undefined;
    if (!answer.failed) return masked(session, tool, answer.text) || undefined;
    throw new WheelhouseError('failed_precondition', `The tool failed:\n${aside(session, tool, answer.text)}`, {
      next: 'Check `input` against the list of tools, or use the tools that click and type.',
      details: { error: 'PageToolError' },
    });
  } finally {
    started?.then(
      (invocation) => (call.signal.aborted ? invocation.cancel() : tellLater(context, tool, invocation)),
      () => {},
    );
  }
}
