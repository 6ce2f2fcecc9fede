import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../../base/errors.ts';
import { shorten } from '../../base/text.ts';
import { pause } from '../../base/waiting.ts';
import { announceDownload, type Download, downloadEnded, downloadSchema } from '../../protocol/commands/files.ts';
import { isDownloading } from '../../protocol/commands/sleep.ts';
import { formatSize } from '../../protocol/file-name.ts';
import { createAllowance } from '../allowance.ts';
import { handle } from '../call.ts';
import type { Feature } from '../session/feature.ts';
import type { Tab } from '../session/tab.ts';
import { onDownloadLink } from './download-intents.ts';
import { savePrintedDocuments } from './printing.ts';
import { stage, stagingFolders } from './staging.ts';
import { NOTE } from './staging-server.ts';

const EXPECTATION_MS = 5000;
const DOWNLOADS_NOTED = 10;
const REANNOUNCE_MS = 60_000;
/** Downloads in progress may hold this many full-size files between them. */
const FULL_SIZE_AT_ONCE = 4;

interface Flight {
  download: Download;
  tab: Tab | undefined;
  bytes: number;
  /** When `bytes` last grew. */
  activeAt: number;
  ended: boolean;
  /** The hub is not told of it. */
  untold: boolean;
  release(): void;
}

/** Has Chromium download straight into the staging folder, and tells the hub of each download until it is fetched. */
export const downloads: Feature = async (session) => {
  const { context, host, tabs, notices, downloadEvents } = session;
  const { outgoing } = stagingFolders(host.spec);
  const { fileBytes, downloadsPerMinute } = host.spec.limits;
  const takeAllowance = createAllowance(downloadsPerMinute);
  const browser = context.browser();
  if (!browser) throw new Error('The context has no browser.');
  const cdp = await browser.newBrowserCDPSession();
  const flights = new Map<string, Flight>();
  const targets = new WeakMap<Tab, { targetId: string; browserContextId?: string }>();
  const expectations = new Set<(stored: Promise<void>) => void>();
  let lastBegunUrl = '';
  mkdirSync(outgoing, { recursive: true });

  const acceptIn = (browserContextId?: string) =>
    cdp.send('Browser.setDownloadBehavior', {
      behavior: 'allowAndName',
      browserContextId,
      downloadPath: outgoing,
      eventsEnabled: true,
    });

  function writeNote(download: Download): void {
    const path = join(outgoing, download.stagedId + NOTE);
    try {
      writeFileSync(`${path}.new`, JSON.stringify(host.masker.maskData(download)));
      renameSync(`${path}.new`, path);
    } catch (error) {
      // The note file only matters after a crash. On a full disk the hub must still be told of the download.
      rmSync(`${path}.new`, { force: true });
      host.log(`A download was not noted: ${messageOf(error)}`);
    }
  }

  function announceNoted(): void {
    for (const name of readdirSync(outgoing).filter((entry) => entry.endsWith(NOTE))) {
      try {
        const download = downloadSchema.parse(JSON.parse(readFileSync(join(outgoing, name), 'utf8')));
        if (flights.get(download.stagedId)?.ended !== false) host.emit(downloadEnded, download);
      } catch {
        // The hub has just dealt with it.
      }
    }
  }

  /** Makes the running action wait for a download that Chromium has yet to report. */
  function expectDownload(tab: Tab): void {
    const expected = new Promise<void>((resolve) => {
      expectations.add(resolve);
      setTimeout(() => expectations.delete(resolve) && resolve(), EXPECTATION_MS);
    });
    notices.hold('a download', expected, tab);
  }

  function finish(stagedId: string, notice: string, file?: { id: string; name: string }): void {
    const flight = flights.get(stagedId);
    const sizes = { receivedBytes: flight?.bytes ?? 0, totalBytes: flight?.bytes ?? 0 };
    const outcome = file ? { state: 'completed', filePath: file.name, fileId: file.id } : { state: 'canceled' };
    downloadEvents.emit({ method: 'Browser.downloadProgress', params: { guid: stagedId, ...sizes, ...outcome } });
    flights.delete(stagedId);
    notices.add(notice, flight?.tab);
    flight?.release();
  }

  /** Resolves once the hub has stored it, or said why not. */
  function begin(download: Download, tab: Tab | undefined): Promise<void> {
    const allowance = takeAllowance();
    if (allowance !== 'allowed') {
      download.failure = `A browser may begin ${downloadsPerMinute} downloads a minute (\`limits.downloads_per_minute\`). More are refused until the minute is over.`;
    }
    const untold = allowance === 'refused';
    const stored = new Promise<void>((release) =>
      flights.set(download.stagedId, { download, tab, bytes: 0, activeAt: Date.now(), ended: false, untold, release }),
    );
    if (!untold) writeNote({ ...download, failure: 'The browser stopped before it had finished.' });
    return stored;
  }

  function end(flight: Flight): void {
    const { download } = flight;
    if (flight.untold) {
      rmSync(join(outgoing, download.stagedId), { force: true });
      finish(download.stagedId, `A download was refused. ${download.failure}`);
      return;
    }
    flight.ended = true;
    writeNote(download);
    host.emit(downloadEnded, download);
  }

  /** Sends a file that the worker made for a page to the store, as a download and under the same limits. */
  async function keep(name: string, bytes: Buffer): Promise<void> {
    const { stagedId } = await stage(host.spec, bytes);
    const stored = begin({ stagedId, name, url: '' }, undefined);
    const flight = flights.get(stagedId);
    if (flight) end(flight);
    await Promise.race([stored, pause(EXPECTATION_MS)]);
  }

  cdp.on('Browser.downloadWillBegin', ({ guid, frameId, suggestedFilename, url }) => {
    const download: Download = { stagedId: guid, name: shorten(suggestedFilename, 300), url: shorten(url, 1000) };
    const tab = tabs.list().find((each) => targets.get(each)?.targetId === frameId);
    const stored = begin(download, tab);
    downloadEvents.emit({ method: 'Browser.downloadWillBegin', params: { guid, frameId, suggestedFilename, url } });
    // A download from a frame names no tab, and one in a new tab belongs to the click in its opener.
    for (const each of tabs.list().filter(({ id }) => [tab?.id ?? tabs.front().id, tab?.openerId].includes(id))) {
      each.downloads = [...each.downloads.slice(1 - DOWNLOADS_NOTED), { name: download.name, at: Date.now() }];
    }
    notices.hold(`the download of ${JSON.stringify(download.name)}`, stored, tab);
    lastBegunUrl = download.url;
    for (const fulfil of expectations) fulfil(stored);
    expectations.clear();
  });

  cdp.on('Browser.downloadProgress', ({ guid, state, receivedBytes, totalBytes }) => {
    const flight = flights.get(guid);
    if (!flight || flight.ended) return;
    const { download } = flight;
    if (receivedBytes > flight.bytes) flight.activeAt = Date.now();
    flight.bytes = receivedBytes;
    if (Math.max(receivedBytes, totalBytes) > fileBytes) {
      download.failure ??= `A file may be at most ${formatSize(fileBytes)}. An admin can raise \`limits.file_size\`.`;
    } else if ([...flights.values()].reduce((sum, each) => sum + each.bytes, 0) > FULL_SIZE_AT_ONCE * fileBytes) {
      download.failure ??= 'Too much is being downloaded at once.';
    }
    if (state === 'inProgress') {
      downloadEvents.emit({ method: 'Browser.downloadProgress', params: { guid, state, receivedBytes, totalBytes } });
      const browserContextId = flight.tab?.isolatedContext && targets.get(flight.tab)?.browserContextId;
      if (download.failure) cdp.send('Browser.cancelDownload', { guid, browserContextId }).catch(() => {});
      return;
    }
    if (state === 'canceled') download.failure ??= 'It was refused, cancelled or cut off.';
    end(flight);
  });

  tabs.onOpened(async (tab) => {
    onDownloadLink(tab, () => expectDownload(tab));
    // Playwright's session may hear of a download before ours does.
    tab.page.on('download', (download) => {
      if (shorten(download.url(), 1000) !== lastBegunUrl) expectDownload(tab);
    });
    const { targetInfo } = await tab.cdp.send('Target.getTargetInfo');
    targets.set(tab, targetInfo);
    if (tab.isolatedContext) await acceptIn(targetInfo.browserContextId);
  });
  await Promise.all([acceptIn(), savePrintedDocuments(session, browser, keep)]);
  announceNoted();
  const timer = setInterval(announceNoted, REANNOUNCE_MS);
  browser.once('disconnected', () => clearInterval(timer));

  return [
    handle(isDownloading, async ({ stalledMs }) =>
      [...flights.values()].some(({ activeAt }) => Date.now() - activeAt < stalledMs),
    ),
    handle(announceDownload, async ({ stagedId, notice, file }) => {
      finish(stagedId, notice, file);
      return {};
    }),
  ];
};
