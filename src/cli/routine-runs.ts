import { createWriteStream } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { counted } from '../base/counted.ts';
import { WheelhouseError } from '../base/errors.ts';
import { fetchFile, listFiles, uploadFile } from '../protocol/api/files.ts';
import * as api from '../protocol/api/routines.ts';
import { toFileName } from '../protocol/file-name.ts';
import { everyItem, timeOf } from './as-admin.ts';
import { print, table } from './command.ts';
import type { HubClient, HubOptions } from './hub-client.ts';
import { isYamlFile, makeFolder, readLocalFile, readRoutineFile, writeLocalFile } from './routine-files.ts';
import { toJunitXml } from './routine-junit.ts';
import { summaryLines, tally } from './routine-report.ts';
import { connect } from './routine-saved.ts';
import { isUnderWay, watchRun } from './routine-watch.ts';

interface FollowOptions extends HubOptions {
  param?: string[];
  junit?: string;
  output?: string;
  detach?: boolean;
}

interface RunOptions extends FollowOptions {
  rows?: string;
  encoding?: string;
  upload?: string[];
  browser?: string;
}

interface ResumeOptions extends FollowOptions {
  from?: number;
  keep?: boolean;
  skip?: boolean;
}

const LATEST_RUNS = 20;

function parseParams(given: string[] = []): Record<string, string> {
  const entries = given.map((text) => {
    const [, name = '', value] = /^([^=]*)(?:=(.*))?$/s.exec(text) ?? [];
    // On the command line, a password could be read by every user of the machine.
    const variable = `PARAM_${name.replace(/\W/g, '_').toUpperCase()}`;
    const found = value ?? process.env[variable];
    if (found !== undefined) return [name, found];
    throw new WheelhouseError('invalid_argument', `--param ${name} has no value.`, {
      next: `Write --param ${name}=VALUE, or set ${variable}.`,
    });
  });
  return Object.fromEntries(entries);
}

const rowsOf = (hub: HubClient, id: string) =>
  everyItem(({ cursor }) =>
    hub.call(api.listRunRows, { params: { id }, query: { limit: '500', ...(cursor && { cursor }) } }),
  );

async function fetchOutputs(hub: HubClient, run: api.RunView, rows: api.RowView[], folder: string): Promise<string[]> {
  const wanted = new Set(rows.flatMap(({ outputs }) => outputs.flatMap(({ files = [] }) => files)));
  if (run.results_file) wanted.add(run.results_file.name);
  const params = { id: run.browser_id };
  const stored = await everyItem(({ cursor }) => hub.call(listFiles, { params, query: cursor ? { cursor } : {} }));
  const files = stored.filter(({ name }) => wanted.has(name));
  for (const { id, name } of files) {
    const bytes = await hub.stream(fetchFile, { params: { id } });
    await pipeline(bytes, createWriteStream(join(folder, toFileName(name) ?? id)));
    wanted.delete(name);
  }
  if (wanted.size > 0) process.exitCode = 1;
  return [
    `Fetched ${counted(files.length, 'file')} into ${folder}.`,
    ...[...wanted].map((name) => `${name} is no longer stored.`),
  ];
}

async function follow(first: HubClient, started: api.RunView, sentences: string[], options: FollowOptions) {
  if (options.detach) return print(options, started, [started.id]);
  const { hub, run } = await watchRun(first, started, sentences, options);
  const rows = await rowsOf(hub, run.id);
  if (run.state !== 'succeeded') process.exitCode = 1;
  if (options.junit) writeLocalFile(options.junit, toJunitXml(run, rows));
  const fetched = options.output ? await fetchOutputs(hub, run, rows, options.output) : [];
  print(options, { ...run, rows }, [...summaryLines(run, rows), ...fetched]);
}

/** A mistake here must show before the run acts on a site, not after. */
function prepareReports({ junit, output, detach }: FollowOptions): void {
  if (detach && (junit || output)) {
    throw new WheelhouseError('invalid_argument', '--junit and --output need the end of the run.', {
      next: 'Leave out --detach.',
    });
  }
  if (junit) makeFolder(dirname(junit));
  if (output) makeFolder(output);
}

export async function run(nameOrFile: string, options: RunOptions): Promise<void> {
  const { rows, encoding, browser, upload = [] } = options;
  const body = {
    ...(isYamlFile(nameOrFile) ? { yaml: readRoutineFile(nameOrFile) } : { name: nameOrFile }),
    ...(rows && { rows: basename(rows), rows_base64: readLocalFile(rows).toString('base64'), encoding }),
    params: parseParams(options.param),
    browser_id: browser,
  };
  const uploads = upload.map((path) => ({
    name: basename(path),
    bytes: Readable.from(readLocalFile(path)),
  }));
  prepareReports(options);
  const hub = await connect(options);
  const saved = 'name' in body ? await hub.call(api.getRoutine, { params: { name: nameOrFile } }) : undefined;
  for (const { name, bytes } of uploads) {
    await hub.call(uploadFile, { query: { name, ...(browser && { browser_id: browser }) }, bytes });
  }
  await follow(hub, await hub.call(api.startRun, { body }), saved?.sentences ?? [], options);
}

export async function resume(id: string, options: ResumeOptions): Promise<void> {
  const { from, keep, skip } = options;
  const body = { from, keep, skip, params: options.param && parseParams(options.param) };
  prepareReports(options);
  const hub = await connect(options);
  await follow(hub, await hub.call(api.resumeRun, { params: { id }, body }), [], options);
}

export async function cancel(id: string, options: HubOptions): Promise<void> {
  const run = await (await connect(options)).call(api.cancelRun, { params: { id } });
  print(options, run, [`Run ${run.id} ${isUnderWay(run) ? 'ends after this step' : `is ${run.state}`}.`]);
}

export async function status(id: string | undefined, options: HubOptions): Promise<void> {
  const hub = await connect(options);
  if (id !== undefined) {
    const [run, rows] = [await hub.call(api.getRun, { params: { id } }), await rowsOf(hub, id)];
    return print(options, { ...run, rows }, summaryLines(run, rows));
  }
  const { items } = await hub.call(api.listRuns, { query: { limit: String(LATEST_RUNS) } });
  const rows = items.map((run) => [run.id, run.routine, run.state, timeOf(run.created_at), tally(run)]);
  print(
    options,
    items,
    rows.length > 0 ? table(['ID', 'ROUTINE', 'STATE', 'STARTED', 'ROWS'], rows) : ['No runs yet.'],
  );
}
