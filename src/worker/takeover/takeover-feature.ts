import { WheelhouseError } from '../../base/errors.ts';
import { within } from '../../base/waiting.ts';
import { beginTakeover, endTakeover, fillFileChooser, readFileChooser } from '../../protocol/commands/takeover.ts';
import { handle } from '../call.ts';
import { capacityOf, fillChooser, refuseSeveral } from '../files/file-inputs.ts';
import { emptyClipboard } from '../prompts/clipboard.ts';
import type { Feature } from '../session/feature.ts';
import { ask } from '../view/documents.ts';
import { recordDemonstration } from './demonstration.ts';

// A page with a dialog open, or in an endless loop, answers nothing, and must not keep the wheel from anyone.
const PAGE_ANSWER_MS = 1000;

const briefly = (work: Promise<unknown>) =>
  within(work, PAGE_ANSWER_MS, () => new Error('The page is busy.')).catch(() => {});

/** A query or a fragment may hold what was typed, or a code that signs someone in. */
function placeOf(address: string): string | undefined {
  const url = URL.parse(address);
  return url && /^https?:$/.test(url.protocol) ? url.origin + url.pathname : undefined;
}

/** Keeps a summary of what a person does with the wheel, and answers the file choosers that they open. */
export const takeoverFeature: Feature = ({ context, host, tabs, views }) => {
  const { takeover } = host;
  const record = host.takeoverRecord;
  const demonstration = recordDemonstration({ host, tabs, views });
  const choosing = () => tabs.list().findLast((tab) => tab.fileChooser);

  /** Chromium starts with the keyboard in its address bar, which is no place for a password. A dialog keeps the focus. */
  async function focusPage(): Promise<void> {
    if (tabs.list().some((tab) => tab.dialog)) return;
    await briefly(tabs.front().cdp.send('Page.bringToFront'));
  }

  /** Pages mark what is typed from the first key of a takeover, and cover it again before anyone else may look. */
  async function walkersBriefed(): Promise<void> {
    const briefed = views.documents().filter(({ briefing }) => briefing);
    await Promise.all(briefed.map((document) => briefly(ask(document, 'onFrame', 'drawn', []))));
  }

  function dropFileChoosers(): void {
    for (const tab of tabs.list()) tab.fileChooser = undefined;
  }

  views.onTouch((touch, page) => {
    // Asking for the focus also finds the closed shadow root that holds it, where a password may be typed.
    if (takeover.mode !== 'none') void briefly(views.of(page).focused());
    record.add(touch);
  });

  tabs.onOpened(({ page, cdp }) => {
    let place: string | undefined;
    const noteVisit = () => {
      const before = place;
      place = placeOf(page.url());
      if (place && place !== before) record.add({ kind: 'visited', what: place });
    };
    noteVisit();
    page.on('framenavigated', noteVisit);
    // A prompt() is Chromium's own field, which no walker sees.
    cdp.on('Page.javascriptDialogClosed', ({ userInput }) => {
      if (takeover.mode !== 'private' || !userInput) return;
      for (const document of views.separation.inTab(page)) {
        document.holdsSecret = true;
        document.hasSecretField = true;
        host.masker.secrets.add({ value: userInput, kind: 'private', site: document.site });
      }
    });
    cdp.on('Page.downloadWillBegin', ({ suggestedFilename }) =>
      record.add({ kind: 'downloaded', what: JSON.stringify(suggestedFilename) }),
    );
  });

  return [
    handle(beginTakeover, async ({ epoch, private: inPrivate }) => {
      const fresh = takeover.mode === 'none';
      record.begin(epoch);
      demonstration.begin(epoch);
      takeover.set(inPrivate ? 'private' : 'open');
      await Promise.all([walkersBriefed(), fresh && focusPage()]);
      return {};
    }),

    handle(endTakeover, async () => {
      if (takeover.mode === 'none') return null;
      // A walk reads every secret field that is still filled in, wherever it lies.
      await Promise.all(tabs.list().map((tab) => briefly(views.of(tab.page).capture({}))));
      views.rememberTypedSecrets();
      dropFileChoosers();
      // The clipboard is the agent's to read again, but not what the person left on it in private.
      if (takeover.wasPrivate) await emptyClipboard(context);
      await briefly(demonstration.end());
      const activity = record.end();
      takeover.set('none');
      await walkersBriefed();
      return activity;
    }),

    handle(readFileChooser, async () => {
      const chooser = choosing()?.fileChooser;
      return chooser ? { multiple: chooser.isMultiple() } : null;
    }),

    handle(fillFileChooser, async ({ uploads }) => {
      const tab = choosing();
      const chooser = tab?.fileChooser;
      if (!chooser) {
        throw new WheelhouseError('failed_precondition', 'The page is not asking for a file.', {
          next: "Click the page's own button for choosing a file first.",
        });
      }
      refuseSeveral(await capacityOf(chooser), uploads);
      demonstration.noteUpload(tab, uploads);
      await fillChooser(host.spec, chooser, uploads);
      dropFileChoosers();
      for (const { name } of uploads) record.add({ kind: 'uploaded', what: JSON.stringify(name) });
      return {};
    }),
  ];
};
