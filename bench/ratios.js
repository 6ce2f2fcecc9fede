import { FIRST_VISITS, median } from './bars.js';

/** The means are over these. `flows` has rows of its own. */
const FIVE_TASKS = ['shop', 'form', 'app', 'table', 'wiki'];
const NO_TARGET = [undefined, undefined];

const geometricMean = (values) => Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);

/**
 * The headline ratios, each of Wheelhouse's defaults over a rival. One whose figures were not all measured is left out,
 * and one whose samples come from several runs says so.
 */
export function ratiosOf(samples, runs = {}) {
  /** Against the best of `rivals`, which is the lowest unless `highest`. */
  function pair(subject, unit, rivals, { ours = 'wheelhouse', highest = false } = {}) {
    const figure = (name) => (samples[subject]?.[name]?.[unit] ? median(samples[subject][name][unit]) : Number.NaN);
    const measured = rivals.filter((name) => !Number.isNaN(figure(name)));
    const [against] = measured.sort((a, b) => (figure(a) - figure(b)) * (highest ? -1 : 1));
    const from = [ours, ...measured].map((name) => runs[`${subject} ${name}`]);
    const among = rivals.length > 1 ? `, of ${measured.length} measured` : '';
    return { ratio: figure(ours) / figure(against), note: `${subject}: ${against}${among}`, runs: from };
  }

  const perTask = (unit, rivals, subject = (task) => task) =>
    FIVE_TASKS.map((task) => pair(subject(task), unit, rivals));
  const runsOf = (pairs) => pairs.flatMap((each) => each.runs);
  const mean = (pairs) => ({ ratio: geometricMean(pairs.map(({ ratio }) => ratio)), note: '', runs: runsOf(pairs) });
  function worst(pairs) {
    const ratio = Math.max(...pairs.map((each) => each.ratio));
    return { ...pairs.find((each) => each.ratio === ratio), ratio, runs: runsOf(pairs) };
  }

  const againstTest = perTask('ms', ['playwright-test'], (task) => `routine: ${task}`);
  const growth = (subject, unit, small, large) => pair(subject, unit, [small], { ours: large });
  const rows = [
    ["Time against agent-browser's defaults: geometric mean", '≤', 0.75, mean(perTask('ms', ['agent-browser']))],
    ["Time against agent-browser's defaults: worst task", '≤', 1, worst(perTask('ms', ['agent-browser']))],
    ['Time against playwright-mcp:best: geometric mean', '≤', 0.65, mean(perTask('ms', ['playwright-mcp:best']))],
    ['Time against playwright-mcp:best: worst task', '≤', 1, worst(perTask('ms', ['playwright-mcp:best']))],
    ["Time against playwright-mcp's defaults: geometric mean", ...NO_TARGET, mean(perTask('ms', ['playwright-mcp']))],
    ['Time against the fastest peer with any options: geometric mean', ...NO_TARGET, mean(perTask('ms', FIRST_VISITS))],
    ['Time against raw CDP: geometric mean', '≤', 1.9, mean(perTask('ms', ['raw-cdp']))],
    ['Tokens against playwright-mcp: geometric mean', '≤', 0.15, mean(perTask('tokens', ['playwright-mcp']))],
    [
      'Tokens against the leanest peer on a first visit: geometric mean',
      ...NO_TARGET,
      mean(perTask('tokens', FIRST_VISITS)),
    ],
    ['Tokens against the leanest peer on a first visit: worst task', '≤', 1, worst(perTask('tokens', FIRST_VISITS))],
    ['Time in Node-RED against the fastest peer', '<', 1, pair('flows', 'ms', FIRST_VISITS)],
    ['Tokens in Node-RED against the leanest peer', '<', 1, pair('flows', 'tokens', FIRST_VISITS)],
    ['A routine against its exported test: geometric mean', '≤', 1, mean(againstTest)],
    ['A routine against its exported test: worst task', '≤', 1, worst(againstTest)],
    ['A routine against its exported test: Node-RED', '≤', 1, pair('routine: flows', 'ms', ['playwright-test'])],
    ['Tasks a minute with eight agents', '≥', 1.25, pair('agents', 'per_minute', FIRST_VISITS, { highest: true })],
    ['A script through /cdp against a bare Chromium', '≤', 1.25, pair('cdp', 'ms', ['bare Chromium'])],
    ['Memory of an idle browser against playwright-mcp with VNC', '≤', 0.6, pair('memory', 'mb', ['playwright-mcp'])],
    ['100,000 rows against 10,000: time', '≤', 10, growth('rows', 'ms', '10000', '100000')],
    ['100,000 rows against 10,000: processor time', '≤', 10, growth('rows', 'cpu_ms', '10000', '100000')],
    ['100,000 rows against 10,000: memory', '≤', 10, growth('rows', 'mb', '10000', '100000')],
    ['A click with 100 tabs against one: time', '≤', 1.25, growth('tabs', 'ms', '1', '100')],
    ['A click with 100 tabs against one: processor time', '≤', 1.25, growth('tabs', 'cpu_ms', '1', '100')],
  ];
  return rows
    .filter(([, , , { ratio }]) => !Number.isNaN(ratio))
    .map(([measure, sign, limit, { ratio, note, runs }]) => ({
      measure,
      ratio,
      note,
      target: sign && `${sign} ${limit.toFixed(2)}`,
      met: { '≤': ratio <= limit, '<': ratio < limit, '≥': ratio >= limit }[sign],
      oneRun: new Set(runs).size === 1 && runs[0] !== undefined,
    }));
}
