import { z } from 'zod';
import { WheelhouseError } from '../../base/errors.ts';
import { pause } from '../../base/waiting.ts';
import { noSuchRequest, refused, stillPending } from '../../guard/request-errors.ts';
import { HELD_REQUEST, type HumanRequestRecord } from '../../guard/request-records.ts';
import { isOwnRequest, type NewRequest, RETRY_WINDOW_MS } from '../../guard/requests.ts';
import { reportChanges } from '../../protocol/commands/actions.ts';
import { checkPrivateTyping } from '../../protocol/commands/takeover.ts';
import { humanInControl } from '../../screens/lease.ts';
import { needed } from '../arguments.ts';
import { awaitSent, sentReply } from '../held-requests.ts';
import { TAB_ARGUMENTS } from '../page-arguments.ts';
import { actionText } from '../page-reply.ts';
import { waitingEnds } from '../pipeline/call.ts';
import { defineTool, type ToolContext, type ToolResult } from '../tool.ts';

const SERVICES = ['requests', 'heldRequests', 'browsers', 'screens'] as const;
type Context = ToolContext<(typeof SERVICES)[number]>;

const LEASE_POLL_MS = 200;
const WORKER_WAIT_MS = 2000;

/** Blank text counts as none. */
const neededText = (value: string | undefined, name: string, action: string) =>
  needed(value?.trim() || undefined, name, action);

function requireBrowserTools({ can, caller }: Context, what: string): void {
  if (can('browsers')) return;
  throw new WheelhouseError('permission_denied', `${what} needs a token with a toolset that works on browsers.`, {
    next: `Ask for one: wheelhouse token create --user ${caller.account.name} --tools core`,
    details: { toolset: 'core' },
  });
}

async function ownRequest(id: string, { caller, services }: Context): Promise<HumanRequestRecord> {
  const request = await services.requests.get(id);
  if (request && isOwnRequest(request, caller)) return request;
  throw noSuchRequest(id);
}

/** What the person did, and the page as they left it, which saves the agent a call. */
async function afterHandBack(summary: string, browserId: string, context: Context): Promise<ToolResult> {
  const { browsers, screens } = context.services;
  await context.browser(browserId);
  await browsers.setPendingTakeoverSummary(browserId, null);
  const hidden = (await screens.control.current(browserId)) !== undefined;
  const page = hidden ? undefined : await context.send(reportChanges, {}).catch(() => undefined);
  return { text: [summary, page && actionText(page)].filter(Boolean).join('\n') };
}

/** A routine that is saved with this step asks again. */
async function addAsStep({ kind, summary, private: isPrivate, browser_id }: HumanRequestRecord, context: Context) {
  if (!browser_id) return;
  await context.browser(browser_id);
  const options = kind === 'question' ? { question: true } : isPrivate ? undefined : { open: true };
  context.addStep({ action: 'ask_human', value: summary, options, result: {} });
}

async function answerOf(id: string, context: Context): Promise<ToolResult> {
  const { requests } = context.services;
  context.note({ request_id: id });
  const request = await requests.waitFor(
    id,
    waitingEnds(context, context.limits),
    context.signal,
    ({ state }) => state !== 'pending',
  );
  if (!request) throw noSuchRequest(id);
  const { kind, state, decided_by: person, note, browser_id: browserId } = request;
  if (state === 'pending') throw stillPending(request, requests.urlOf(id));
  if (kind !== 'approval') await requests.records.change(id, state, { used_at: Date.now() });
  if (kind !== 'approval' && state === 'approved' && request.used_at === null) await addAsStep(request, context);

  const noted = note ? ` Note: ${JSON.stringify(note)}` : '';
  if (kind === 'question' && (state === 'approved' || state === 'denied')) {
    const answer = state === 'approved' ? 'yes' : 'no';
    return { text: `${person} answered ${answer}.${noted}`, data: { answer } };
  }
  if (state === 'used') return { text: `${person} approved it, and the call has run.` };
  if (state !== 'approved') throw refused(request);
  if (kind === 'approval') return { text: `${person} approved it.${noted} Repeat the call unchanged to run it.` };
  const done = `${person} says that it is done.${noted}`;
  // The request may be a routine's, whose caller is not trusted with the page.
  return context.can('browsers') ? afterHandBack(request.result ?? done, browserId ?? '', context) : { text: done };
}

async function waitOn({ id, tool, browser_id: browserId }: HumanRequestRecord, context: Context): Promise<ToolResult> {
  if (tool !== HELD_REQUEST || !browserId) return answerOf(id, context);
  context.note({ request_id: id });
  const sent = await awaitSent(id, waitingEnds(context, context.limits), context.signal, context.services);
  await context.browser(browserId);
  const hidden = !context.can('browsers') || (await context.services.screens.control.current(browserId)) !== undefined;
  return hidden ? { text: `${sent.decided_by} approved it, and it was sent.` } : sentReply([sent], context);
}

/** A repeated question, as after a broken connection, joins the existing request. */
async function ask(wanted: Omit<NewRequest, 'caller' | 'callKey'>, context: Context): Promise<ToolResult> {
  const { caller, services } = context;
  const callKey = services.requests.keyOf(caller.account.id, caller.credential.id, wanted);
  const [last] = await services.requests.ofCall(callKey);
  const answered = last?.state === 'approved' || last?.state === 'denied';
  const unheard = answered && last.used_at === null && Date.now() - Number(last.decided_at) < RETRY_WINDOW_MS;
  const request =
    last?.state === 'pending' || unheard ? last : await services.requests.open({ ...wanted, caller, callKey });
  return answerOf(request.id, context);
}

/** Refuses a page in which the agent's code could hear the keys, and hides a person who already has the wheel. */
async function prepareForPrivacy(browserId: string, { caller, services }: Context): Promise<void> {
  const options = { seat: caller.seat, wake: false, deadline: Date.now() + WORKER_WAIT_MS };
  await services.browsers.send(browserId, checkPrivateTyping, {}, options).catch((error: unknown) => {
    // A browser that sleeps or hangs may be why a person is needed. The page itself also refuses their keys.
    if (error instanceof WheelhouseError && error.details.error === 'PageExposed') throw error;
  });
  await services.screens.control.makePrivate(browserId);
}

async function handOff(reason: string, isPrivate: boolean, context: Context): Promise<ToolResult> {
  requireBrowserTools(context, 'A handoff');
  const browser = await context.browser();
  if (browser.headless) {
    throw new WheelhouseError(
      'failed_precondition',
      `The browser ${browser.name} is headless: there is no screen to take.`,
      {
        next: `Give it one with browser_control (action "start", name "${browser.name}", headless false), which restarts it with its logins and tabs. Then ask again.`,
      },
    );
  }
  if (isPrivate) await prepareForPrivacy(browser.id, context);
  return ask({ kind: 'handoff', summary: reason, private: isPrivate, browserId: browser.id }, context);
}

/** For a person who took the wheel unasked. */
async function waitForWheel(context: Context): Promise<ToolResult> {
  requireBrowserTools(context, 'Waiting with no request_id');
  const { screens, browsers } = context.services;
  const { id } = await context.browser();
  const until = waitingEnds(context, context.limits);
  let waited = false;
  for (let lease = await screens.control.current(id); lease; lease = await screens.control.current(id)) {
    if (Date.now() >= until) throw humanInControl(lease);
    await pause(LEASE_POLL_MS, context.signal);
    waited = true;
  }
  // The summary is stored a moment after the lease ends.
  if (waited && !(await browsers.get(id))?.pendingTakeoverSummary) await pause(LEASE_POLL_MS, context.signal);
  const summary = (await browsers.get(id))?.pendingTakeoverSummary;
  if (summary) return afterHandBack(summary, id, context);
  return { text: 'Nobody has the wheel. To wait on a request, give its request_id.' };
}

async function cancel(id: string, context: Context): Promise<ToolResult> {
  const request = await ownRequest(id, context);
  const open = request.state === 'pending' || (request.state === 'approved' && request.kind === 'approval');
  const closed = open && (await context.services.requests.close(request, 'cancelled', { by: context.caller }));
  return { text: closed ? `Cancelled ${id}.` : `${id} was already ${(await ownRequest(id, context)).state}.` };
}

const SENTENCES = {
  handoff: 'Ask a person to take the wheel',
  confirm: 'Ask a person a question',
  wait: 'Wait for a person',
  cancel: 'Cancel a request',
};

export const askHuman = defineTool({
  name: 'ask_human',
  description:
    'Get a person. handoff: they take the wheel (login, code, CAPTCHA) and you learn what they did. confirm: a yes/no question. wait or cancel: a request_id.',
  input: {
    action: z.enum(['handoff', 'confirm', 'wait', 'cancel']),
    reason: z.string().max(2000).optional(),
    question: z.string().max(2000).optional(),
    private: z.boolean().optional().describe('Default true: you see nothing meanwhile'),
    request_id: z.string().max(100).optional(),
    ...TAB_ARGUMENTS,
  },
  access: { effect: 'act', allowedDuringTakeover: true, services: SERVICES },
  policy: { checks: 'arguments', intent: ({ action }) => ({ sentence: SENTENCES[action] }), passive: true },
  audit: { arguments: ['action', 'request_id', 'private'] },
  async run({ action, reason, question, request_id: id, browser_id, ...args }, context) {
    if (action === 'handoff')
      return handOff(neededText(reason ?? question, 'reason', action), args.private ?? true, context);
    if (action === 'cancel') return cancel(neededText(id, 'request_id', action), context);
    if (action === 'wait')
      return id === undefined ? waitForWheel(context) : waitOn(await ownRequest(id, context), context);
    const summary = neededText(question ?? reason, 'question', action);
    // A question is shown beside the agent's browser if it has one, and makes none.
    const { caller, services } = context;
    const hasBrowser = context.can('browsers') && (browser_id !== undefined || (await services.browsers.find(caller)));
    return ask(
      { kind: 'question', summary, browserId: hasBrowser ? (await context.browser()).id : undefined },
      context,
    );
  },
});
