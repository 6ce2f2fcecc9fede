import type { Feature } from '../session/feature.ts';

/** Playwright drops a chooser whose field has gone, so its report may never come. */
const REPORT_MS = 2000;
/** CDP cancels a picker of the File System Access API that prompts/file-pickers.ts has not taken over. */
const PICKER_CANCELLED =
  'The page opened a file picker that cannot be answered in stealth_mode, so it was cancelled. To give the page ' +
  'files, use browser_drop, or browser_file_upload with a file input as `target`.';

/** Playwright reports a chooser some round trips after Chromium did, which may be after the click's reply. */
export const fileChoosers: Feature = ({ tabs, notices }) => {
  tabs.onOpened((tab) =>
    tab.cdp.on('Page.fileChooserOpened', ({ backendNodeId }) => {
      if (!backendNodeId) return notices.add(PICKER_CANCELLED, tab);
      notices.hold('a file chooser', tab.page.waitForEvent('filechooser', { timeout: REPORT_MS }), tab);
    }),
  );
  return [];
};
