import { WheelhouseError } from '../../base/errors.ts';
import { within } from '../../base/waiting.ts';
import { beginTakeover, endTakeover, fillFileChooser, readFileChooser } from '../../protocol/commands/takeover.ts';
import { handle } from '../call.ts';
import { capacityOf, fillChooser, refuseSeveral } from '../files/file-inputs.ts';
import { emptyClipboard } from '../prompts/clipboard.ts';
import type { Feature } from '../session/feature.ts';
import { ask } from '../view/documents.ts';
import { createDemonstrationRecorder } from './demonstration-recorder.ts';

// A page with a dialog open, or in an endless loop, never answers, and must not block a takeover.
const PAGE_TIMEOUT_MS = 1000;

/** Never rejects. */
const withPageTimeout = (work: Promise<unknown>) =>
  within(work, PAGE_TIMEOUT_MS, () => new Error('The page is busy.')).catch(() => {});

/** Drops the query and fragment, which may hold what was typed, or a code that signs someone in. */
function originAndPath(address: string): string | undefined {
  const url = URL.parse(address);
  return url && /^https?:$/.test(url.protocol) ? url.origin + url.pathname : undefined;
}

/** Begins and ends takeovers, logs what the person does, and answers the file choosers that they open. */
export const takeoverFeature: Feature = ({ context, host, tabs, views }) => {
  const { takeover } = host;
  const activityLog = host.takeoverActivity;
  const demonstration = createDemonstrationRecorder({ host, tabs, views });
  const tabWithFileChooser = () => tabs.list().findLast((tab) => tab.fileChooser);

  /** Chromium starts with the focus in its address bar, where a password must not be typed. A dialog keeps the focus. */
  async function focusPage(): Promise<void> {
    if (tabs.list().some((tab) => tab.dialog)) return;
    await withPageTimeout(tabs.front().cdp.send('Page.bringToFront'));
  }

  /** Waits until each page knows the new mode, so that it tracks the first key and hides secrets before others look. */
  async function awaitPageUpdates(): Promise<void> {
    const updating = views.documents().filter(({ briefing }) => briefing);
    await Promise.all(updating.map((document) => withPageTimeout(ask(document, 'onFrame', 'drawn', []))));
  }

  function dropFileChoosers(): void {
    for (const tab of tabs.list()) tab.fileChooser = undefined;
  }

  views.onTouch((touch, page) => {
    // Asking for the focus also finds the closed shadow root that holds it, where a password may be typed.
    if (takeover.mode !== 'none') void withPageTimeout(views.of(page).focused());
    activityLog.add(touch);
  });

  tabs.onOpened(({ page, cdp }) => {
    let lastAddress: string | undefined;
    const logVisit = () => {
      const address = originAndPath(page.url());
      if (address && address !== lastAddress) activityLog.add({ kind: 'visited', what: address });
      lastAddress = address;
    };
    logVisit();
    page.on('framenavigated', logVisit);
    // Chromium draws a prompt()'s field itself, so our script in the page cannot see what is typed there.
    cdp.on('Page.javascriptDialogClosed', ({ userInput }) => {
      if (takeover.mode !== 'private' || !userInput) return;
      for (const document of views.separation.inTab(page)) {
        document.holdsSecret = true;
        document.hasSecretField = true;
        host.masker.secrets.add({ value: userInput, kind: 'private', site: document.site });
      }
    });
    cdp.on('Page.downloadWillBegin', ({ suggestedFilename }) =>
      activityLog.add({ kind: 'downloaded', what: JSON.stringify(suggestedFilename) }),
    );
  });

  return [
    handle(beginTakeover, async ({ epoch, private: inPrivate }) => {
      const isNewTakeover = takeover.mode === 'none';
      activityLog.begin(epoch);
      demonstration.begin(epoch);
      takeover.set(inPrivate ? 'private' : 'open');
      await Promise.all([awaitPageUpdates(), isNewTakeover && focusPage()]);
      return {};
    }),

    handle(endTakeover, async () => {
      if (takeover.mode === 'none') return null;
      // Capturing a page registers the value of every secret field that is still filled in, for masking.
      await Promise.all(tabs.list().map((tab) => withPageTimeout(views.of(tab.page).capture({ internal: true }))));
      views.rememberTypedSecrets();
      dropFileChoosers();
      // The agent can read the clipboard again, and must not find what the person copied in private.
      if (takeover.wasPrivate) await emptyClipboard(context);
      await withPageTimeout(demonstration.end());
      const activity = activityLog.end();
      takeover.set('none');
      await awaitPageUpdates();
      return activity;
    }),

    handle(readFileChooser, async () => {
      const chooser = tabWithFileChooser()?.fileChooser;
      return chooser ? { multiple: chooser.isMultiple() } : null;
    }),

    handle(fillFileChooser, async ({ uploads }) => {
      const tab = tabWithFileChooser();
      const chooser = tab?.fileChooser;
      if (!chooser) {
        throw new WheelhouseError('failed_precondition', 'The page is not asking for a file.', {
          next: "Click the page's own button for tabWithFileChooser a file first.",
        });
      }
      refuseSeveral(await capacityOf(chooser), uploads);
      demonstration.addUpload(tab, uploads);
      await fillChooser(host.spec, chooser, uploads);
      dropFileChoosers();
      for (const { name } of uploads) activityLog.add({ kind: 'uploaded', what: JSON.stringify(name) });
      return {};
    }),
  ];
};
