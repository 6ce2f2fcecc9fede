import type { Response } from 'playwright-core';
import { WheelhouseError } from '../../base/errors.ts';
import { webOriginOf } from '../../protocol/address.ts';
import { setHttpCredentials } from '../../protocol/commands/network.ts';
import type { SecretUse } from '../../protocol/worker-link.ts';
import type { Call } from '../call.ts';
import { announcePrompt } from '../prompts/tab-prompts.ts';
import { siteOf } from '../secrets/sites.ts';
import type { Feature } from '../session/feature.ts';
import type { PromptAnswer } from '../session/prompts.ts';
import { type Tab, urlOf } from '../session/tab.ts';

const MAX_REMEMBERED = 200;
const BY_DIALOG = 'Answer with browser_handle_dialog, `promptText` as USER:PASSWORD.';
const BY_TOOL = 'browser_http_auth (toolset `network`) takes them too, and ask_human hands over.';

async function withSecret(text: string, origin: string, field: SecretUse['field'], call: Call): Promise<string> {
  const name = /^\{\{secret:([^{}]+)\}\}$/.exec(text)?.[1];
  return name ? call.secret({ form: 'secret', name: name.trim(), origin, field }) : text;
}

/** A user name cannot hold a colon, but the placeholder of a secret does. */
function splitCredentials(text: string): [username: string, password: string] {
  const [, username, password] = /^(\{\{secret:[^{}]+\}\}|(?!\{\{secret:)[^:]*):(.*)$/s.exec(text) ?? [];
  if (username !== undefined && password !== undefined) return [username, password];
  throw new WheelhouseError('invalid_argument', 'A sign-in prompt needs a user name and a password.', {
    next: 'Give `promptText` as USER:PASSWORD, such as ada:{{secret:intranet}}.',
  });
}

/**
 * Answers HTTP authentication challenges. Left alone, Chromium would open a prompt that no agent can see, and the
 * request would wait on it for ever. Only a person at the wheel gets that prompt.
 *
 * Chromium reports a challenge only for a request that it has paused first. A pause costs a round trip and a copy of
 * the body, so beside documents, whose files are not copied, only requests to origins that may challenge are paused.
 * Any other challenge opens Chromium's dialog, which prompts/native-prompts.ts cancels.
 */
export const httpAuth: Feature = async ({ context, host, tabs, notices, onTab }) => {
  const browser = context.browser();
  if (!browser) throw new Error('The context has no browser.');
  const cdp = await browser.newBrowserCDPSession();
  const credentials = new Map<string, { username: string; password: string }>();
  const answered = new Set<string>();
  const lastChallenges = new WeakMap<Tab, { origin: string; url: string; repeatable: boolean }>();
  const offers = new WeakMap<Tab, { origin: string; close(): void }>();
  const challengers = new Set<string>();

  async function pauseRequests(): Promise<void> {
    for (const oldest of [...challengers].slice(0, -MAX_REMEMBERED)) challengers.delete(oldest);
    // Without a private loopback, Chromium's dialog could not be cancelled.
    const patterns = [
      { urlPattern: 'http*', resourceType: host.spec.privateLoopback ? ('Document' as const) : undefined },
      ...[...challengers].map((origin) => ({ urlPattern: `${origin}/*` })),
    ];
    await cdp.send('Fetch.enable', { handleAuthRequests: true, patterns });
  }

  function answerTo(requestId: string, origin: string | undefined) {
    const known = origin && credentials.get(origin);
    // A second challenge to the same request means that they were wrong.
    const attempt = `${requestId} ${origin}`;
    if (known && !answered.has(attempt)) {
      answered.add(attempt);
      for (const oldest of [...answered].slice(0, -MAX_REMEMBERED)) answered.delete(oldest);
      return { response: 'ProvideCredentials' as const, ...known };
    }
    return { response: host.takeover.mode === 'none' ? ('CancelAuth' as const) : ('Default' as const) };
  }

  async function remember(origin: string, username: string, given: string, call: Call): Promise<void> {
    const password = await withSecret(given, origin, 'password', call);
    host.masker.secrets.add({ value: password, kind: 'field', site: siteOf(origin) });
    credentials.set(origin, { username: await withSecret(username, origin, 'other', call), password });
    challengers.add(origin);
    await pauseRequests();
  }

  /** The page that asked for credentials, if the tab still shows it and opening it again repeats no POST. */
  function pageToReopen(tab: Tab, origin: string): string | undefined {
    const challenge = lastChallenges.get(tab);
    const isShown = challenge?.origin === origin && challenge.url === urlOf(tab).split('#')[0];
    return isShown && challenge.repeatable ? challenge.url : undefined;
  }

  /** The request has ended with its 401 by now, so this prompt holds nothing up. */
  function offerSignIn(tab: Tab, origin: string, line: string): void {
    async function answer({ accept, text = '' }: PromptAnswer, call: Call) {
      if (accept) await remember(origin, ...splitCredentials(text), call);
      offers.get(tab)?.close();
      if (!accept) return { fact: { kind: 'prompt_answered' } } as const;
      const reopen = pageToReopen(tab, origin);
      return { fact: { kind: 'credentials_given', origin, reloaded: reopen !== undefined }, reopen } as const;
    }
    const prompt = { type: 'sign-in' as const, message: origin, modal: false, answer };
    offers.set(tab, { origin, close: announcePrompt(notices, tab, prompt, line) });
  }

  function noticeChallenge(tab: Tab, response: Response): void {
    if (response.status() !== 401) return;
    const scheme = /\b(basic|digest|ntlm)\b/i.exec(response.headers()['www-authenticate'] ?? '')?.[1];
    const origin = webOriginOf(response.url());
    if (!scheme || !origin) return;
    challengers.add(origin);
    pauseRequests().catch(() => {});
    const request = response.request();
    lastChallenges.set(tab, { origin, url: response.url(), repeatable: request.method() === 'GET' });
    const what = credentials.has(origin) ? 'refused the credentials given' : 'needs credentials';
    const news = `${origin} ${what} (401, HTTP ${scheme} authentication).`;
    const isPage = request.isNavigationRequest() && request.frame() === tab.page.mainFrame();
    if (isPage || offers.get(tab)?.origin === origin) offers.get(tab)?.close();
    // An open prompt is never swapped for another origin's: the answer would go to a site that its giver has not seen.
    if (tab.prompts.open || host.takeover.mode !== 'none') notices.add(`${news} ${BY_TOOL}`, tab);
    else offerSignIn(tab, origin, `${news} ${BY_DIALOG} ${BY_TOOL}`);
  }

  cdp.on('Fetch.requestPaused', ({ requestId }) => cdp.send('Fetch.continueRequest', { requestId }).catch(() => {}));
  cdp.on('Fetch.authRequired', ({ requestId, authChallenge }) => {
    const origin = authChallenge.source === 'Proxy' ? undefined : webOriginOf(authChallenge.origin);
    const authChallengeResponse = answerTo(requestId, origin);
    // Once Chromium has credentials it answers by itself. If they are wrong, the challenge comes back here.
    if (origin && authChallengeResponse.response === 'CancelAuth') challengers.add(origin);
    else if (origin) challengers.delete(origin);
    pauseRequests().catch(() => {});
    cdp.send('Fetch.continueWithAuth', { requestId, authChallengeResponse }).catch(() => {});
  });
  await pauseRequests();
  tabs.onOpened((tab) => {
    tab.page.on('response', (response) => noticeChallenge(tab, response));
    tab.cdp.on('Page.frameNavigated', ({ frame: { parentId, url, unreachableUrl } }) => {
      if (!parentId && (unreachableUrl ?? url) !== lastChallenges.get(tab)?.url) offers.get(tab)?.close();
    });
  });

  return [
    onTab(setHttpCredentials, { use: 'read', immediate: true }, async (params, { tab, call, authorize }) => {
      // Never use the origin of an arbitrary challenge: a page could embed another site's address to collect the
      // credentials.
      const origin = webOriginOf(params.origin ?? urlOf(tab));
      if (!origin) {
        throw new WheelhouseError('invalid_argument', 'There is no site to give these credentials to.', {
          next: 'Give `origin`, such as https://intranet.example.com, or open the site first.',
        });
      }
      await authorize({ sentence: `Give HTTP credentials to ${origin}`, url: origin });
      await remember(origin, params.username, params.password, call);
      if (offers.get(tab)?.origin === origin) offers.get(tab)?.close();
      return { origin, retryUrl: pageToReopen(tab, origin) };
    }),
  ];
};
