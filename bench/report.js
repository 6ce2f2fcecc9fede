import { judge, median } from './bars.js';
import { ratiosOf } from './ratios.js';

const mapValues = (object, change) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value, key)]));

export const number = (value) => value.toLocaleString('en', { maximumFractionDigits: Math.abs(value) < 20 ? 1 : 0 });

/** For each subject, contender and unit: the median, its spread, and Wheelhouse's median as a share of it. */
export function summarise({ machine, samples, runs }, failures) {
  const figures = mapValues(samples, (contenders) =>
    mapValues(contenders, (units) =>
      mapValues(units, (values, unit) => ({
        median: median(values),
        min: Math.min(...values),
        max: Math.max(...values),
        count: values.length,
        ratio: contenders.wheelhouse?.[unit] && median(contenders.wheelhouse[unit]) / median(values),
      })),
    ),
  );
  return { machine, figures, bars: judge(samples), ratios: ratiosOf(samples, runs), failures };
}

function table(rows) {
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => row[column].length)));
  const line = (row) => `| ${row.map((cell, column) => cell.padEnd(widths[column])).join(' | ')} |`;
  return [rows[0], widths.map((width) => '-'.repeat(width)), ...rows.slice(1)].map(line).join('\n');
}

function cell(figure, contender) {
  if (!figure) return '';
  const spread = number(figure.min) === number(figure.max) ? '' : ` (${number(figure.min)} to ${number(figure.max)})`;
  const ratio = figure.ratio && contender !== 'wheelhouse' ? `, ratio ${figure.ratio.toFixed(2)}` : '';
  return number(figure.median) + spread + ratio;
}

function subjectTable([subject, contenders]) {
  const units = [...new Set(Object.values(contenders).flatMap(Object.keys))];
  const rows = Object.entries(contenders).map(([name, figures]) => [
    name,
    ...units.map((unit) => cell(figures[unit], name)),
  ]);
  return table([[subject, ...units], ...rows]);
}

const barRow = ({ measure, unit, ours, against, theirs, ratio, limit, below, met }) => [
  measure,
  `${number(ours)} ${unit}`,
  against ? `${number(theirs)}, ${against}` : '',
  ratio?.toFixed(2) ?? '',
  against ? `${below ? '<' : '≤'} ${limit.toFixed(2)}` : `${limit} ${unit}`,
  met ? 'met' : 'MISSED',
];

const ratioRow = ({ measure, ratio, note, target, met, oneRun }) => [
  measure,
  ratio.toFixed(2),
  target ?? '',
  target ? (met ? 'met' : 'MISSED') : '',
  [note, !oneRun && 'NOT FROM ONE RUN'].filter(Boolean).join('; '),
];

export function asText({ figures, bars, ratios, failures }) {
  return [
    "Medians, with the lowest and highest sample. A ratio is Wheelhouse's median over that one.",
    ...Object.entries(figures).map(subjectTable),
    table([['Measure', 'Wheelhouse', 'Against', 'Ratio', 'Target', 'Result'], ...bars.map(barRow)]),
    table([['Headline', 'Ratio', 'Target', 'Result', 'Note'], ...ratios.map(ratioRow)]),
    ...failures.map((failure) => `Failed: ${failure}`),
  ].join('\n\n');
}
