import type { Feature } from '../session/feature.ts';

/** Playwright drops a chooser whose field has gone, so its report may never come. */
const REPORT_MS = 2000;

/** Playwright reports a chooser some round trips after Chromium did, which may be after the click's reply. */
export const fileChoosers: Feature = ({ tabs, notices }) => {
  tabs.onOpened((tab) =>
    tab.cdp.on('Page.fileChooserOpened', ({ backendNodeId }) => {
      if (!backendNodeId) return;
      notices.hold('a file chooser', tab.page.waitForEvent('filechooser', { timeout: REPORT_MS }), tab);
    }),
  );
  return [];
};
