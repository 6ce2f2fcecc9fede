import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { availableParallelism, cpus, totalmem } from 'node:os';
import { join } from 'node:path';
import { Command, InvalidArgumentError } from 'commander';
import { PACKAGE_ROOT } from '../src/base/installation.ts';
import { findBrowser } from '../src/runtimes/local/programs.ts';
import { asChart } from './chart.js';
import { CONTENDERS } from './contenders/contenders.js';
import { startXvfb } from './machine.js';
import { measureAgents } from './measures/agents.js';
import { measureCdp } from './measures/cdp.js';
import { measureGrowth } from './measures/growth.js';
import { measureCrowd, measureHubCpu } from './measures/hub.js';
import { measureMemory } from './measures/memory.js';
import { measureFetch, measureHugePage, measureTasks } from './measures/pages.js';
import { measureRoutines } from './measures/routines.js';
import { measureShell } from './measures/shell.js';
import { measureStarts } from './measures/starts.js';
import { measureViewer } from './measures/viewer.js';
import { asText, summarise } from './report.js';
import { startSite } from './site/site.js';
import { TASKS } from './tasks.js';

const MEASURES = {
  tasks: measureTasks,
  routines: measureRoutines,
  fetch: measureFetch,
  huge: measureHugePage,
  starts: measureStarts,
  shell: measureShell,
  viewer: measureViewer,
  hub: measureHubCpu,
  memory: measureMemory,
  crowd: measureCrowd,
  agents: measureAgents,
  cdp: measureCdp,
  growth: measureGrowth,
};

const someOf = (names) => (given) => {
  const unknown = given.split(',').find((name) => !names.includes(name));
  if (unknown !== undefined) throw new InvalidArgumentError(`Choose from ${names.join(', ')}.`);
  return given.split(',');
};

function count(given) {
  if (!/^[1-9]\d*$/.test(given)) throw new InvalidArgumentError('Give a whole number from 1.');
  return Number(given);
}

const options = new Command('npm run bench --')
  .description('Measures Wheelhouse and its peers side by side. bench/README.md gives the method.')
  .option('--measures <names>', 'what to measure, with commas', someOf(Object.keys(MEASURES)), Object.keys(MEASURES))
  .option('--contenders <names>', 'whom to measure', someOf(CONTENDERS), CONTENDERS)
  .option('--tasks <names>', 'which tasks', someOf(Object.keys(TASKS)), Object.keys(TASKS))
  .option('--repeats <count>', "samples of each figure, in place of each measure's own number", count)
  .option('--json', 'print JSON in place of tables')
  .option('--save <file>', 'keep the samples here as they come; those in it that are not taken again stay')
  .option('--report', 'measure nothing, and report what --save holds')
  .option('--chart <file>', 'write the chart, as SVG')
  .option('--trace', 'print every call and reply to standard error')
  .parse()
  .opts();

const saved = options.save && existsSync(options.save) ? JSON.parse(readFileSync(options.save, 'utf8')) : {};
const results = { samples: {}, runs: {}, ...saved };
const startedAt = new Date().toISOString();
const failures = [];
const retaken = new Set();

function record(subject, contender, figures) {
  results.samples[subject] ??= {};
  const row = results.samples[subject];
  if (!retaken.has(`${subject} ${contender}`)) row[contender] = {};
  retaken.add(`${subject} ${contender}`);
  results.runs[`${subject} ${contender}`] = startedAt;
  for (const [unit, value] of Object.entries(figures)) {
    row[contender][unit] = [...(row[contender][unit] ?? []), Number(value.toFixed(2))];
  }
  console.error(subject, contender, ...Object.entries(figures).map(([unit, value]) => `${+value.toFixed(1)} ${unit}`));
  if (options.save) writeFileSync(options.save, `${JSON.stringify(results)}\n`);
}

/** A failure gives no sample and is reported, and the rest goes on. */
async function each(names, work, within = '') {
  for (const name of names) {
    try {
      await work(name);
    } catch (error) {
      failures.push(`${within} ${name}: ${error.message}`.trim());
      console.error('FAILED', failures.at(-1));
    }
  }
}

function trace(transcript) {
  if (!options.trace) return;
  for (const { name, args, text, ms } of transcript) {
    console.error(`> ${name} ${JSON.stringify(args).slice(0, 200)} (${Math.round(ms)} ms)\n${text}`);
  }
}

async function measure() {
  const chromium = findBrowser('chromium');
  results.machine = {
    processor: cpus()[0].model,
    cores: availableParallelism(),
    memory_gb: Math.round(totalmem() / 2 ** 30),
    node: process.version,
    chromium: execFileSync(chromium, ['--version'], { encoding: 'utf8' }).trim(),
    peers: JSON.parse(readFileSync(join(PACKAGE_ROOT, 'bench/peers/package.json'), 'utf8')).dependencies,
  };
  const [site, xvfb] = await Promise.all([startSite(), startXvfb()]);
  const world = { site, chromium, display: xvfb.name };
  const repeats = (usual) => options.repeats ?? usual;
  const bench = { world, contenders: options.contenders, tasks: options.tasks, repeats, record, each, trace };
  await each(options.measures, (name) => MEASURES[name](bench));
  await Promise.all([site.close(), xvfb.close()]);
}

if (!options.report) await measure();
const summary = summarise(results, failures);
if (options.chart) writeFileSync(options.chart, asChart(summary));
// A contender that failed may have left a process or a socket open.
process.stdout.write(`${options.json ? JSON.stringify(summary, null, 2) : asText(summary)}\n`, () =>
  process.exit(failures.length > 0 ? 1 : 0),
);
