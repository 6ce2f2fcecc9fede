import { counted } from '../../base/counted.ts';
import { shorten } from '../../base/text.ts';
import { estimateTokens } from '../../base/tokens.ts';
import { escapePageText, fenceEscaped, quote } from '../../base/untrusted.ts';
import type { MeasuredElement, MeasuredFunction, PerformanceReport } from '../../protocol/commands/performance.ts';
import { formatSize } from '../../protocol/file-name.ts';

/** How many entries of each list are shown, and how many characters of each name. The first that fits is used. */
const DETAILS = [
  { entries: 3, characters: 70 },
  { entries: 3, characters: 36 },
  { entries: 2, characters: 30 },
  { entries: 1, characters: 24 },
  { entries: 1, characters: 10 },
];

/** The Core Web Vitals' limits for "good" and for "poor". */
const LIMITS = { lcp: [2500, 4000], cls: [0.1, 0.25], interaction: [200, 500] } as const;

const SHIFT_CAUSES = { image: 'image with no size', font: 'web font', iframe: 'added iframe', animation: 'animation' };
const WORK = {
  script: "script with no file, such as Wheelhouse's own",
  layout: 'style and layout',
  parsing: 'parsing',
  painting: 'painting',
  garbage: 'garbage collection',
  other: 'other work',
};

const rating = (value: number, [good, poor]: readonly [number, number]) =>
  value <= good ? 'good' : value <= poor ? 'needs improvement' : 'poor';

const joined = (parts: unknown[], separator: string) => parts.filter(Boolean).join(separator);
const oneLine = (text: string) => escapePageText(text).replace(/\s+/g, ' ');

function wordsFor(report: PerformanceReport, pageUrl: string, { entries, characters }: (typeof DETAILS)[number]) {
  const origin = URL.parse(pageUrl)?.origin;
  const brief = (text: string) => shorten(oneLine(text), characters);

  /** The end of a path says most. Another origin keeps its host. */
  function file(address: string): string {
    const url = /^https?:/.test(address) ? URL.parse(address) : null;
    const path = oneLine(url ? address.replace(/^\w+:\/\/[^/]*|[?#].*/gs, '') : address);
    const end = path.length > characters ? `…${[...path].slice(1 - characters).join('')}` : path;
    return url && url.origin !== origin ? brief(url.host) + end : end;
  }

  const element = ({ role, name, ref = '' }: MeasuredElement) =>
    joined([brief(role), name && quote(brief(name)), /^e\d{1,15}$/.test(ref) && `[ref=${ref}]`], ' ');

  const code = ({ name, url, line, column }: MeasuredFunction) =>
    `${brief(name) || '(anonymous)'} (${file(url)}:${line}:${column})`;

  function loadLines({ inPage, fcpMs, lcp, blocking }: NonNullable<PerformanceReport['load']>) {
    const { firstByteMs, loadDelayMs, loadMs, renderDelayMs } = lcp?.phases ?? {};
    const download = loadMs !== undefined && `load delay ${loadDelayMs} + load ${loadMs}`;
    const metric = inPage ? 'LCP of the in-page navigation' : 'LCP';
    const shown = blocking.slowest.slice(0, entries);
    return [
      lcp
        ? joined(
            [`${metric} ${lcp.ms} ms (${rating(lcp.ms, LIMITS.lcp)}):`, element(lcp.element), lcp.url && file(lcp.url)],
            ' ',
          )
        : `${metric}: none reported`,
      lcp?.phases && `  ${joined([`first byte ${firstByteMs}`, download, `render delay ${renderDelayMs}`], ' + ')}`,
      lcp?.lazy && '  The image has loading=lazy',
      lcp?.undiscoverable && '  The image is not in the HTML, so it is found late',
      fcpMs !== undefined && `FCP ${fcpMs} ms`,
      !inPage && `Render-blocking requests: ${blocking.count || 'none'}`,
      ...shown.map(({ url, ms, bytes }) => `  ${ms} ms, ${formatSize(bytes)}: ${file(url)}`),
    ];
  }

  function shiftLines({ score, moved, causes }: PerformanceReport['shifts']) {
    const distance = (pixels: number, forward: string, back: string) =>
      Math.round(pixels) !== 0 && `${Math.abs(Math.round(pixels))} px ${pixels > 0 ? forward : back}`;
    return [
      `CLS ${Number(score.toFixed(3))} (${rating(score, LIMITS.cls)})`,
      ...moved
        .slice(0, entries)
        .map(({ element: what, x, y }) =>
          joined([`  ${element(what)} moved`, distance(y, 'down', 'up'), distance(x, 'right', 'left')], ' '),
        ),
      ...causes
        .slice(0, entries)
        .map(({ kind, url }) => joined([`  cause: ${SHIFT_CAUSES[kind]}`, url && file(url)], ' ')),
    ];
  }

  function interactionLines(slowest: NonNullable<PerformanceReport['interaction']>) {
    const { kind, ms, inputDelayMs, handlersMs, paintDelayMs } = slowest;
    const what = joined(
      [kind === 'key' ? 'key press' : 'click', slowest.element?.ref && element(slowest.element)],
      ' on ',
    );
    return [
      `Slowest interaction ${ms} ms (${rating(ms, LIMITS.interaction)}): ${what}`,
      `  input delay ${inputDelayMs} + handlers ${handlersMs} + presentation ${paintDelayMs}`,
    ];
  }

  function taskLines({ count, ms, worst }: PerformanceReport['longTasks']) {
    const lines = worst.slice(0, entries).map(({ work, culprit, entry, ...group }) => {
      const time = `  ${group.ms} ms${group.count > 1 ? ` in ${counted(group.count, 'task')}` : ''}`;
      const cause = joined([(work !== 'script' || !culprit) && WORK[work], culprit && code(culprit)], ' in ');
      return `${time}: ${joined([cause, entry && code(entry)], ', from ')}`;
    });
    return [count > 0 ? `Long tasks: ${count}, ${ms} ms in all` : 'Long tasks: none', ...lines];
  }

  const { load, shifts, interaction, longTasks } = report;
  const lines = [
    ...(load ? loadLines(load) : []),
    ...shiftLines(shifts),
    ...(interaction ? interactionLines(interaction) : ['Interactions: none reported']),
    ...taskLines(longTasks),
  ];
  return fenceEscaped(joined(lines, '\n'));
}

/** The report in as much detail as `tokens` allow. */
export function describeReport(report: PerformanceReport, pageUrl: string, tokens: number): string {
  const versions = DETAILS.map((detail) => wordsFor(report, pageUrl, detail));
  return versions.find((text) => estimateTokens(text) <= tokens) ?? versions.at(-1) ?? '';
}
