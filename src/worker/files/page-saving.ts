import { Readable } from 'node:stream';
import { WheelhouseError } from '../../base/errors.ts';
import { printPdf, savePage } from '../../protocol/commands/files.ts';
import { splitExtension, toFileName } from '../../protocol/file-name.ts';
import { withoutHiddenFrames } from '../guard/hidden-frames.ts';
import { requireShown } from '../guard/read-rules.ts';
import type { Feature } from '../session/feature.ts';
import { type Tab, titleOf } from '../session/tab.ts';
import { readOptions } from '../session/tab-command.ts';
import { bytesInViewer, viewerIn } from './shown-pdf.ts';
import { stage } from './staging.ts';

const PDF = 'application/pdf';
const EXTENSIONS: Record<string, string> = { [PDF]: '.pdf', 'text/plain': '.txt', 'image/svg+xml': '.svg' };

/** Not by way of Playwright, whose script fails on a page that has replaced built-ins. */
async function contentTypeOf({ cdp }: Tab): Promise<string> {
  const { result } = await cdp.send('Runtime.evaluate', { expression: 'document.contentType' });
  return typeof result.value === 'string' ? result.value : 'text/html';
}

function nameFor(url: string, contentType: string): string {
  const last = /^https?:/.test(url) ? (new URL(url).pathname.split('/').at(-1) ?? '') : '';
  const name = toFileName(new URLSearchParams(`n=${last.replace(/[+&]/g, encodeURIComponent)}`).get('n') ?? '');
  const [stem, extension] = splitExtension(name ?? 'document');
  const fitting = EXTENSIONS[contentType] ?? `.${/\w+$/.exec(contentType)?.[0] ?? 'bin'}`;
  return stem + (contentType === PDF ? fitting : extension || fitting);
}

/** Asks for the tab's address again, as the page would, with its cookies. */
async function* refetched(tab: Tab, maxBytes: number, signal: AbortSignal): AsyncIterable<Uint8Array> {
  const { frameTree } = await tab.cdp.send('Page.getFrameTree');
  const options = { disableCache: false, includeCredentials: true };
  const loaded = await tab.cdp
    .send('Network.loadNetworkResource', { frameId: frameTree.frame.id, url: tab.page.url(), options })
    .catch(() => undefined);
  const handle = loaded?.resource.success ? loaded.resource.stream : undefined;
  if (!handle) {
    throw new WheelhouseError('unavailable', 'The site did not give this document a second time.', {
      next: "Use the page's own download link, or take a screenshot.",
    });
  }
  try {
    // One block past the limit is enough for the hub to refuse the file.
    for (let size = 0, eof = false; !eof && size <= maxBytes; signal.throwIfAborted()) {
      const block = await tab.cdp.send('IO.read', { handle, size: 4 * 1024 ** 2 });
      const bytes = Buffer.from(block.data, block.base64Encoded ? 'base64' : 'utf8');
      size += bytes.length;
      eof = block.eof;
      yield bytes;
    }
  } finally {
    tab.cdp.send('IO.close', { handle }).catch(() => {});
  }
}

export const pageSaving: Feature = ({ host: { spec, masker, policy }, views, onTab }) => {
  async function stageOriginal(tab: Tab, contentType: string, signal: AbortSignal) {
    const { fileBytes } = spec.limits;
    const blocks = contentType === PDF ? await bytesInViewer(tab.page, fileBytes, signal) : undefined;
    if (!blocks && policy.restrictsGet) {
      const message = 'Saving this document would request it again, past the rules on GET requests.';
      throw new WheelhouseError('permission_denied', message, {
        next: "Use the page's own download link, or browser_read.",
      });
    }
    return stage(spec, blocks ? Readable.from(blocks) : refetched(tab, fileBytes, signal));
  }

  return [
    onTab(savePage, readOptions('Save the page', 'browser_snapshot'), async (params, { tab, signal }) => {
      const contentType = await contentTypeOf(tab);
      const frame = contentType === PDF || params.wanted === 'page' ? undefined : viewerIn(tab.page)?.parentFrame();
      if (frame) await requireShown(frame.url());
      const framed = frame && (await bytesInViewer(tab.page, spec.limits.fileBytes, signal));
      if (framed) return { ...(await stage(spec, Readable.from(framed))), name: nameFor(frame.url(), PDF) };
      if (params.wanted === 'pdf' && contentType !== PDF) {
        throw new WheelhouseError('failed_precondition', 'This tab does not show a PDF.');
      }
      if (!contentType.includes('html')) {
        return { ...(await stageOriginal(tab, contentType, signal)), name: nameFor(tab.page.url(), contentType) };
      }
      const title = (await titleOf(tab)).replace(/[/\\]/g, '-').slice(0, 100);
      // The byte-order mark overrides any encoding that the page declares.
      const html = `\ufeff${masker.mask(await views.of(tab.page).call('source'))}`;
      return { ...(await stage(spec, html)), name: `${toFileName(title) ?? 'page'}.html` };
    }),

    onTab(printPdf, readOptions('Save the page as a PDF', 'browser_take_screenshot'), async (_, on) => {
      if ((await contentTypeOf(on.tab)) === PDF) return stageOriginal(on.tab, PDF, on.signal);
      const print = () => on.tab.page.pdf({ printBackground: true, preferCSSPageSize: true });
      return stage(spec, (await withoutHiddenFrames(on.tab.page, print)).taken);
    }),
  ];
};
