import { shorten } from '../../base/text.ts';
import { untilAborted, withTimeout } from '../../base/waiting.ts';
import { MAX_TEXT, type PerformanceReport } from '../../protocol/commands/performance.ts';
import { redactUrl } from '../logs/redaction.ts';
import type { SessionDeps } from '../session/feature.ts';
import type { Tab } from '../session/tab.ts';
import { mapPositions } from '../source-maps/map-positions.ts';
import type { Analysis } from './analysis/job.ts';
import { nameElements } from './elements.ts';

const ELEMENT_WAIT_MS = 3000;
const PAGE_TEXT = new Set(['url', 'name', 'role']);

/** Adds what only the live page knows, refs and the author's files, and masks the page's text. */
export async function completeReport(
  session: SessionDeps,
  tab: Tab,
  { report, addresses }: Analysis,
  signal: AbortSignal,
): Promise<PerformanceReport> {
  const { load, shifts, interaction, longTasks } = report;
  const elements = [load?.lcp?.element, interaction?.element, ...shifts.moved.map(({ element }) => element)];
  const functions = longTasks.worst.flatMap(({ culprit, entry }) => [culprit, entry]).filter((each) => !!each);

  // The figures stand without either, as on a page that is stuck.
  const patience = withTimeout(signal, ELEMENT_WAIT_MS);
  const naming = nameElements(
    session.views.of(tab.page),
    elements.filter((each) => !!each),
    patience,
  );
  await untilAborted(naming, patience).catch(() => {});
  const { originals } = await mapPositions(session, tab, functions, signal);
  for (const [minified, original] of originals) Object.assign(minified, original, { name: original.name ?? '' });

  const mask = session.host.masker.maskFrom(addresses);
  return JSON.parse(JSON.stringify(report), (key, value) => {
    if (key === 'node') return undefined;
    return PAGE_TEXT.has(key) ? shorten(mask(redactUrl(value)), MAX_TEXT) : value;
  });
}
