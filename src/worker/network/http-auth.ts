import type { Request, Response } from 'playwright-core';
import { WheelhouseError } from '../../base/errors.ts';
import { pause } from '../../base/waiting.ts';
import { setHttpCredentials } from '../../protocol/commands/network.ts';
import type { SecretUse } from '../../protocol/worker-link.ts';
import { onBrowserPrompt } from '../actions/browser-prompt.ts';
import type { Call } from '../call.ts';
import { siteOf } from '../secrets/sites.ts';
import type { Feature } from '../session/feature.ts';
import { type Tab, urlOf } from '../session/tab.ts';
import { takeoverOf } from '../takeover/state.ts';

const MAX_REMEMBERED = 200;
const LOOKS_AT_PROMPT = 20;
const LOOK_AGAIN_MS = 100;
const HOW = 'Give a user name and password with browser_http_auth (toolset `network`), or hand over with ask_human.';

function webOriginOf(url: string): string | undefined {
  return /^https?:/i.test(url) && URL.canParse(url) ? new URL(url).origin : undefined;
}

async function withSecret(text: string, origin: string, field: SecretUse['field'], call: Call): Promise<string> {
  const name = /^\{\{secret:([^{}]+)\}\}$/.exec(text)?.[1];
  return name ? call.secret({ form: 'secret', name: name.trim(), origin, field }) : text;
}

/**
 * Answers HTTP authentication challenges. Left alone, Chromium would open a prompt that no agent can see, and the
 * request would wait on it for ever. Only a person at the wheel gets that prompt.
 *
 * Chromium reports a challenge only for a request that it has paused first. A pause costs a round trip and a copy of
 * the body, so beside documents, whose files are not copied, only requests to origins that may challenge are paused.
 */
export const httpAuth: Feature = async ({ context, host, tabs, notices, onTab }) => {
  const browser = context.browser();
  if (!browser) throw new Error('The context has no browser.');
  const cdp = await browser.newBrowserCDPSession();
  const credentials = new Map<string, { username: string; password: string }>();
  const answered = new Set<string>();
  const lastChallenges = new WeakMap<Tab, { origin: string; url: string; repeatable: boolean }>();

  const challengers = new Set<string>();

  async function pauseRequests(): Promise<void> {
    for (const oldest of [...challengers].slice(0, -MAX_REMEMBERED)) challengers.delete(oldest);
    const patterns = [
      { urlPattern: 'http*', resourceType: 'Document' as const },
      ...[...challengers].map((origin) => ({ urlPattern: `${origin}/*` })),
    ];
    await cdp.send('Fetch.enable', { handleAuthRequests: true, patterns });
  }

  /** A challenge to a request that was not paused shows only as a prompt, while the request goes unanswered. */
  function learnFromPrompts(tab: Tab): void {
    const unanswered = new Set<Request>();
    tab.page.on('request', (request) => {
      unanswered.add(request);
      for (const oldest of unanswered) {
        if (unanswered.size <= MAX_REMEMBERED) break;
        unanswered.delete(oldest);
      }
    });
    tab.page.on('response', (response) => unanswered.delete(response.request()));
    tab.page.on('requestfailed', (request) => unanswered.delete(request));
    onBrowserPrompt(tab, async (isCovered) => {
      const origins = new Set([...unanswered].flatMap((request) => webOriginOf(request.url()) ?? []));
      if (origins.size === 0) return false;
      for (const origin of origins) challengers.add(origin);
      await pauseRequests();
      // The prompt goes with its request, and the protocol can end no single one.
      await tab.cdp.send('Page.stopLoading').catch(() => {});
      for (let looks = 1; await isCovered(); looks++) {
        if (looks === LOOKS_AT_PROMPT) return false;
        await pause(LOOK_AGAIN_MS);
      }
      const who = [...origins].slice(0, 3).join(' or ');
      notices.add(
        `${who} needs credentials, so the page's unfinished requests were stopped. ${HOW} Then try again.`,
        tab,
      );
      return true;
    });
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
    return { response: takeoverOf(host).mode === 'none' ? ('CancelAuth' as const) : ('Default' as const) };
  }

  function noticeChallenge(tab: Tab, response: Response): void {
    if (response.status() !== 401) return;
    const scheme = /\b(basic|digest|ntlm)\b/i.exec(response.headers()['www-authenticate'] ?? '')?.[1];
    const origin = webOriginOf(response.url());
    if (!scheme || !origin) return;
    lastChallenges.set(tab, { origin, url: response.url(), repeatable: response.request().method() === 'GET' });
    const what = credentials.has(origin) ? 'refused the credentials given' : 'needs credentials';
    notices.add(`${origin} ${what} (401, HTTP ${scheme} authentication). ${HOW}`, tab);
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
  tabs.onOpened(learnFromPrompts);
  tabs.onOpened((tab) => tab.page.on('response', (response) => noticeChallenge(tab, response)));

  return [
    onTab(setHttpCredentials, { use: 'read', immediate: true }, async (params, { tab, call, authorize }) => {
      const challenge = lastChallenges.get(tab);
      const here = urlOf(tab);
      // Never the origin of just any challenge: a page could embed a stranger's address to collect them.
      const origin = webOriginOf(params.origin ?? here);
      if (!origin) {
        throw new WheelhouseError('invalid_argument', 'There is no site to give these credentials to.', {
          next: 'Give `origin`, such as https://intranet.example.com, or open the site first.',
        });
      }
      await authorize({ sentence: `Give HTTP credentials to ${origin}`, url: origin });
      const password = await withSecret(params.password, origin, 'password', call);
      host.masker.secrets.add({ value: password, kind: 'field', site: siteOf(origin) });
      credentials.set(origin, { username: await withSecret(params.username, origin, 'other', call), password });
      challengers.add(origin);
      await pauseRequests();
      const waiting = challenge?.origin === origin && challenge.repeatable && challenge.url === here.split('#')[0];
      return { origin, retryUrl: waiting ? challenge.url : undefined };
    }),
  ];
};
