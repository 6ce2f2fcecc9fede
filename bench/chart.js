import { CONTENDERS } from './contenders/contenders.js';
import { number } from './report.js';
import { TASKS } from './tasks.js';

const PANELS = { ms: 'Time (ms)', tokens: 'Tokens read', calls: 'Calls' };
const [LEFT, TOP, ROW, BAR, COLUMN, HEADING] = [190, 74, 17, 92, 152, 44];
const ROWS = CONTENDERS.filter((name) => name !== 'raw-cdp').sort(
  (a, b) => CONTENDERS.indexOf(a.split(':')[0]) - CONTENDERS.indexOf(b.split(':')[0]),
);

const text = (x, y, words, attributes = '') => `<text x="${x}" y="${y}" ${attributes}>${words}</text>`;

/** One task's bars, on a scale of their own. */
function bars(contenders = {}, unit, x, top) {
  const medians = ROWS.map((name) => contenders[name]?.[unit]?.median);
  const longest = Math.max(...medians.map((value) => value ?? 0));
  return ROWS.flatMap((name, row) => {
    const [value, y] = [medians[row], top + row * ROW];
    if (value === undefined) return [];
    const width = Math.max(1, Math.round((value / longest) * BAR));
    const colour = name.startsWith('wheelhouse') ? '#0b6bcb' : '#6e7781';
    return [
      `<rect x="${x}" y="${y - 10}" width="${width}" height="12" fill="${colour}" opacity="${name.includes(':') ? 0.45 : 1}"/>`,
      text(x + width + 4, y, number(value)),
    ];
  });
}

export function asChart({ figures }) {
  const tasks = Object.keys(TASKS);
  const panelHeight = HEADING + ROWS.length * ROW;
  const [width, height] = [LEFT + tasks.length * COLUMN, TOP + 3 * panelHeight - 16];
  const panels = Object.entries(PANELS).flatMap(([unit, title], index) => {
    const top = TOP + index * panelHeight;
    return [
      text(16, top, title, 'font-weight="bold" font-size="14"'),
      ...ROWS.map((name, row) => text(16, top + 22 + row * ROW, name)),
      ...tasks.flatMap((task, column) => [
        text(LEFT + column * COLUMN, top, task, 'font-weight="bold"'),
        ...bars(figures[task], unit, LEFT + column * COLUMN, top + 22),
      ]),
    ];
  });
  const title = 'Six tasks, side by side';
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${height}" font-family="sans-serif" font-size="12" fill="#1f2328">`,
    `<title>${title}</title><rect width="100%" height="100%" fill="#fff"/>`,
    text(16, 26, title, 'font-weight="bold" font-size="16"'),
    text(
      16,
      44,
      'Medians; shorter is better. Solid bars are defaults, pale bars other options. Each group has its own scale.',
    ),
    ...panels,
    '</svg>\n',
  ].join('\n');
}
