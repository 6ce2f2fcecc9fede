import { WheelhouseError } from '../../base/errors.ts';
import { MAX_SENT_REQUESTS } from '../../protocol/call-details.ts';
import { secretsNamedIn } from '../../protocol/secret-placeholder.ts';
import type { Question } from '../../protocol/worker-link.ts';
import type { Registry } from '../registry.ts';
import type { Services } from '../services.ts';
import type { ServiceName, ToolContext, ToolResult } from '../tool.ts';
import type { CheckIntent } from './approve.ts';
import type { ToolCall } from './call.ts';
import { collectSteps } from './reported-steps.ts';
import type { RequestHolds } from './request-holds.ts';
import type { Resolver } from './resolve.ts';

export interface ContextDeps {
  services: Services;
  registry: Registry;
  resolver: Resolver;
  /** Runs another tool as a part of `parent`. */
  invoke(parent: ToolCall, name: string, args: unknown, imageBytes?: number): Promise<ToolResult>;
}

const textOf = (value: unknown) => (typeof value === 'string' ? value : undefined);

/** Builds the context that a tool's `run` receives. */
export function createToolContext(
  call: ToolCall,
  check: CheckIntent,
  holds: RequestHolds | undefined,
  deps: ContextDeps,
): ToolContext<ServiceName> {
  const { services, registry, resolver } = deps;
  const { tool, caller, args } = call;
  const { deadline } = call.clock;
  const signal = holds ? AbortSignal.any([call.controller.signal, holds.signal]) : call.controller.signal;
  const browser = (idOrName = textOf(args.browser_id)) => resolver.resolve(call, idOrName);

  async function answer(question: Question): Promise<string | undefined> {
    if (question.kind === 'authorize') {
      // A person may have taken the wheel through another replica while the call waited in the tab's queue.
      await browser();
      return check(question.intent, question.shown);
    }
    if (question.kind === 'masked') {
      call.maskedPageText = true;
      return undefined;
    }
    if (question.kind === 'sent') {
      call.facts.sent = [...(call.facts.sent ?? []), ...question.requests].slice(0, MAX_SENT_REQUESTS);
      return undefined;
    }
    if (question.kind === 'held') {
      if (!holds || !call.browser) throw new WheelhouseError('failed_precondition', 'This call sends no requests.');
      return void (await holds.add(call.browser.id, question.request));
    }
    // A compromised sandbox could otherwise ask for each of the account's secrets.
    if (!secretsNamedIn(args).some(({ form, name }) => form === question.form && name === question.name.trim())) {
      throw new WheelhouseError('permission_denied', 'This call does not name that secret.', {
        next: 'Write it as {{secret:NAME}} or {{totp:NAME}} in the text to type.',
      });
    }
    const use = { by: caller, browserId: call.browser?.id };
    return services.accounts.secrets.reveal(caller.account, question, use);
  }

  const declared = (tool.access.services ?? []).map((name) => [name, services[name]]);
  return {
    caller,
    // `defineTool` has checked that the tool uses no others.
    services: Object.fromEntries(declared) as Services,
    limits: services.settings.limits,
    signal,
    deadline,
    imageBytes: call.imageBytes,
    browser,
    leaveBrowser: () => resolver.release(call),
    intent: tool.policy.intent(args),
    authorize: async (intent) => void (await check(intent, intent)),
    bindFiles(files) {
      call.fileDigests = files.map(({ sha256 }) => sha256);
    },
    note(facts) {
      Object.assign(call.facts, facts);
      if (facts.request_id) call.onHumanRequest?.(facts.request_id);
    },
    addStep: (step) => void call.steps.push(step),
    async send(command, params) {
      const seen = await browser();
      const rules = await call.rules?.on(seen);
      const options = { seat: caller.seat, tabId: textOf(args.tab_id), signal, deadline, answer, seen, rules };
      return collectSteps(services.browsers.send(seen.id, command, params, options), call.steps);
    },
    can: (capability) => registry.can(caller, capability),
    mayCall: (name) => registry.listFor(caller).some((other) => other.name === name),
    findTool: registry.find,
    invoke: (name, stepArgs, options) => deps.invoke(call, name, stepArgs, options?.imageBytes),
  };
}
