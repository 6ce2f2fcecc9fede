import type { Browser, CDPSession } from 'playwright-core';
import { messageOf } from '../../base/errors.ts';
import { pause } from '../../base/waiting.ts';
import { parseSignal } from '../prompts/hook-signals.ts';
import { expectPrompt, stopExpecting } from '../prompts/tab-prompts.ts';
import { inTarget, type TargetSession } from '../prompts/target-session.ts';
import { onEachContext } from '../session/each-context.ts';
import type { SessionDeps } from '../session/feature.ts';

const RETRY_MS = 100;
const PREVIEW_WAIT_MS = 20_000;
const SAVED = 'The page asked to print. The document that it printed is saved as a PDF.';
const NOT_SAVED =
  'The page asked to print, which was cancelled: the document gave no PDF. browser_pdf_save (toolset `pdf`) saves ' +
  'what the tab shows, which may be another document.';

interface Printed {
  title: string;
  pdf: Buffer;
}

/** Puts a file into the browser's store as a download. Resolves once the hub has it. */
type KeepFile = (name: string, bytes: Buffer) => Promise<void>;

// These run inside Chromium's print preview, and its frame for the PDF. Page -1 is the whole document.
const TITLE = `document.querySelector('print-preview-app').documentSettings_.title`;
const WHOLE_PDF = `fetch('../-1/print.pdf').then((response) => response.bytes()).then((bytes) => bytes.toBase64())`;

/** The PDF that the preview shows, whether a page, a popup or a hidden frame asked for it. */
async function previewed(cdp: CDPSession, preview: TargetSession, previewId: string): Promise<Printed> {
  for (const until = Date.now() + PREVIEW_WAIT_MS; Date.now() < until; await pause(RETRY_MS)) {
    const title = await preview.evaluate<string>(TITLE);
    const { targetInfos } = await cdp.send('Target.getTargets', { filter: [{ type: 'iframe' }] });
    const frames = targetInfos.filter(({ url }) => url.startsWith('chrome-untrusted://print/'));
    const frame = frames.length > 1 ? frames.find(({ parentId }) => parentId === previewId) : frames[0];
    const base64 = frame && (await inTarget(cdp, frame.targetId, ({ evaluate }) => evaluate<string>(WHOLE_PDF)));
    if (base64) return { title: title ?? '', pdf: Buffer.from(base64, 'base64') };
  }
  throw new Error('The print preview did not finish.');
}

/** Lays a copy of the document out again, with no scripts and no cookies. */
async function rendered(browser: Browser, html: string, title: string): Promise<Printed> {
  const page = await browser.newPage({ javaScriptEnabled: false });
  try {
    await page.setContent(html, { timeout: PREVIEW_WAIT_MS });
    return { title, pdf: await page.pdf({ preferCSSPageSize: true }) };
  } finally {
    await page.close();
  }
}

/** Saves what a page prints, and closes the preview, which stops its scripts. A person at the wheel keeps the preview. */
export async function savePrintedDocuments(session: SessionDeps, browser: Browser, keep: KeepFile): Promise<void> {
  const { context, host, tabs, notices } = session;
  const cdp = await browser.newBrowserCDPSession();
  const { takeover } = host;
  const previews = new Map<string, 'open' | 'closing'>();

  async function save(printing: Promise<Printed>): Promise<void> {
    try {
      const { title, pdf } = await printing;
      notices.add(SAVED);
      await keep(
        `${
          title
            .replace(/\.pdf$/i, '')
            .replace(/[/\\]/g, '-')
            .slice(0, 100) || 'print'
        }.pdf`,
        pdf,
      );
    } catch (error) {
      host.log(`A printed document was not saved: ${messageOf(error)}`);
      notices.withdraw(SAVED);
      notices.add(NOT_SAVED);
    }
  }

  /** The preview is not a tab that can be closed, and its Cancel works only once it has loaded. */
  async function saveAndClose(preview: TargetSession, targetId: string): Promise<void> {
    await save(previewed(cdp, preview, targetId));
    for (const until = Date.now() + PREVIEW_WAIT_MS; previews.has(targetId) && Date.now() < until; ) {
      await preview.evaluate("chrome.send('dialogClose')");
      await pause(RETRY_MS);
    }
  }

  function onPreviewsChanged(): void {
    for (const tab of tabs.list()) {
      tab.prompts.printing = previews.size > 0;
      tab.changed.notify();
    }
    if (takeover.mode !== 'none') return;
    for (const [targetId, state] of previews) {
      if (state === 'closing') continue;
      previews.set(targetId, 'closing');
      inTarget(cdp, targetId, (preview) => saveAndClose(preview, targetId)).catch(() => {});
    }
  }

  function onTarget({ targetInfo: { targetId, url } }: { targetInfo: { targetId: string; url: string } }): void {
    if (!/^(chrome|edge):\/\/print\b/.test(url) || previews.has(targetId)) return;
    previews.set(targetId, 'open');
    onPreviewsChanged();
  }

  let isRendering = false;
  async function printHeadless(html: string, title: string): Promise<void> {
    if (isRendering) return;
    isRendering = true;
    // A popup that prints is often closed before it has become a tab.
    const tab = tabs.list().find(({ queue }) => queue.busy) ?? tabs.front();
    expectPrompt(tab, 'print');
    await save(rendered(browser, html, title));
    stopExpecting(tab, 'print');
    isRendering = false;
  }

  if (host.spec.headless) {
    onEachContext(tabs, (each) =>
      each.on('console', (message) => {
        const signal = parseSignal(message.text());
        if (signal?.type === 'printed') void printHeadless(signal.html, signal.title);
      }),
    );
  }
  cdp.on('Target.targetCreated', onTarget);
  cdp.on('Target.targetInfoChanged', onTarget);
  cdp.on('Target.targetDestroyed', ({ targetId }) => previews.delete(targetId) && onPreviewsChanged());
  context.once('close', takeover.onChange(onPreviewsChanged));
  await cdp.send('Target.setDiscoverTargets', { discover: true, filter: [{ type: 'page' }, { type: 'other' }] });
}
