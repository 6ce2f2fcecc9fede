import { WheelhouseError } from '../base/errors.ts';
import type { Browser } from '../browsers/browser.ts';
import { secretsNamedIn } from '../protocol/secret-placeholder.ts';
import type { Question } from '../protocol/worker-link.ts';
import type { ToolCall } from './call.ts';
import type { Authorize } from './clearance.ts';
import type { Services } from './services.ts';
import type { ToolContext } from './tool.ts';

interface ContextDeps {
  services: Services;
  authorize: Authorize;
  /** Throws if the call may not use the browser just now. */
  admit(browser: Browser): Promise<void>;
  invoke: ToolContext['invoke'];
}

const textOf = (value: unknown) => (typeof value === 'string' ? value : undefined);

/** What a running tool may ask of the hub. */
export function createToolContext(call: ToolCall, { services, authorize, admit, invoke }: ContextDeps): ToolContext {
  const { caller, args } = call;
  const { deadline } = call.clock;
  const { signal } = call.controller;

  async function browser(idOrName = textOf(args.browser_id)): Promise<Browser> {
    call.browser ??= await services.browsers.resolve(caller, idOrName, call.effect === 'read' ? 'watch' : 'control');
    await admit(call.browser);
    return call.browser;
  }

  async function answer(question: Question): Promise<string | undefined> {
    if (question.kind === 'authorize') {
      // The call may have waited in the tab's queue while a person took the wheel through another replica.
      await browser();
      return void (await authorize(question.intent, question.shown));
    }
    // A sandbox that a page has taken over could otherwise ask for each of the account's secrets.
    if (!secretsNamedIn(args).some(({ form, name }) => form === question.form && name === question.name.trim())) {
      throw new WheelhouseError('permission_denied', 'This call does not name that secret.', {
        next: 'Write it as {{secret:NAME}} or {{totp:NAME}} in the text to type.',
      });
    }
    const use = { by: caller, browserId: call.browser?.id };
    return services.accounts.secrets.reveal(caller.account, question.form, question.name, question.origin, use);
  }

  return {
    caller,
    services,
    signal,
    deadline,
    browser,
    invoke,
    authorize: (intent) => authorize(intent, intent),
    putsIn(files) {
      call.fileDigests = files.map(({ sha256 }) => sha256);
    },
    note: (details) => void Object.assign(call.notes, details),
    async send(command, params) {
      const seen = await browser();
      const options = { seat: caller.seat, tabId: textOf(args.tab_id), signal, deadline, answer, seen };
      return services.browsers.send(seen.id, command, params, options);
    },
  };
}
