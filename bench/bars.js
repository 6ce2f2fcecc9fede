import { CONTENDERS, PEERS } from './contenders/contenders.js';
import { TASKS } from './tasks.js';

export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[Math.floor((sorted.length - 1) / 2)] + sorted[Math.floor(sorted.length / 2)]) / 2;
}

const PEER_RUNS = CONTENDERS.filter((name) => PEERS.includes(name.split(':')[0]));
export const FIRST_VISITS = PEER_RUNS.filter((name) => !name.endsWith(':informed'));

/** The targets, for Wheelhouse's defaults unless a variant is named. One whose figures were not all measured is left out. */
export function judge(samples) {
  function figure(subject, contender, unit) {
    const values = samples[subject]?.[contender]?.[unit];
    return values ? median(values) : Number.NaN;
  }

  /** Against the lowest of `rivals`. With `below`, a tie misses. */
  function bar(
    measure,
    [subject, unit, contender = 'wheelhouse'],
    rivals,
    { limit = 1, below = false, of = subject } = {},
  ) {
    const [lowest] = rivals
      .map((name) => ({ against: name, theirs: figure(of, name, unit) }))
      .filter(({ theirs }) => theirs > 0)
      .sort((a, b) => a.theirs - b.theirs);
    const ours = figure(subject, contender, unit);
    const ratio = ours / lowest?.theirs;
    return { measure, unit, ours, ...lowest, ratio, limit, below, met: below ? ratio < limit : ratio <= limit };
  }

  function absolute(measure, subject, unit, limit, met) {
    const ours = figure(subject, 'wheelhouse', unit);
    return { measure, unit, ours, limit, met: met(ours) };
  }

  const perTask = (make) => Object.keys(TASKS).map(make);
  return [
    ...perTask((task) => bar(`Time: ${task}`, [task, 'ms'], ['playwright-mcp'], { limit: 0.3 })),
    ...perTask((task) => bar(`Time: ${task}`, [task, 'ms'], ['agent-browser'])),
    ...perTask((task) => bar(`Tokens: ${task}`, [task, 'tokens'], ['playwright-mcp'], { limit: 0.15 })),
    ...perTask((task) => bar(`Tokens: ${task}`, [task, 'tokens'], FIRST_VISITS, { below: true })),
    ...perTask((task) =>
      bar(`Tokens, best options: ${task}`, [task, 'tokens', 'wheelhouse:best'], ['playwright-mcp'], { limit: 0.15 }),
    ),
    ...perTask((task) =>
      bar(`Tokens, best options: ${task}`, [task, 'tokens', 'wheelhouse:best'], FIRST_VISITS, { below: true }),
    ),
    ...perTask((task) =>
      bar(`Tokens, labels known: ${task}`, [task, 'tokens', 'wheelhouse:informed'], PEER_RUNS, { below: true }),
    ),
    ...perTask((task) => bar(`Calls: ${task}`, [task, 'calls'], PEERS, { below: true })),
    ...perTask((task) =>
      absolute(`Tokens of a replay: ${task}`, `routine: ${task}`, 'tokens', 150, (tokens) => tokens <= 150),
    ),
    bar('Click until a 300 ms fetch is seen', ['fetch', 'ms'], ['raw-cdp'], { limit: 1.2 }),
    absolute('Calls for that', 'fetch', 'calls', 1, (calls) => calls === 1),
    bar('First reply on 5,000 rows', ['huge', 'ms'], PEERS, { limit: 0.35 }),
    bar('New browser, from a spare', ['spare', 'ms'], ['agent-browser'], { limit: 0.3, of: 'cold' }),
    bar('Waking a browser', ['wake', 'ms'], ['playwright-mcp'], { of: 'cold' }),
    absolute('A shell command, beyond starting Node', 'shell', 'beyond_node_ms', 100, (ms) => ms <= 100),
    bar('Memory of an idle browser', ['memory', 'mb'], ['playwright-mcp'], { limit: 0.75 }),
    absolute('Memory of a sleeping browser', 'asleep', 'mb', 0, (mb) => mb === 0),
    bar("A viewer's click to pixels", ['viewer', 'ms'], ['x11vnc'], { limit: 0.5 }),
    bar('A click on a crowded hub', ['crowd', 'ms', 'crowded'], ['empty'], { limit: 1.25 }),
  ].filter(({ ours, ratio }) => !Number.isNaN(ours) && !Number.isNaN(ratio));
}
