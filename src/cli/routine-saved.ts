import { parseDocument } from 'yaml';
import { counted } from '../base/counted.ts';
import { WheelhouseError } from '../base/errors.ts';
import { shorten } from '../base/text.ts';
import * as api from '../protocol/api/routines.ts';
import type { Routine } from '../protocol/routine.ts';
import { everyItem } from './as-admin.ts';
import { print, table } from './command.ts';
import { hubLocator } from './find-hub.ts';
import { clientAt, type HubOptions } from './hub-client.ts';
import { isYamlFile, readRoutineFile, writeLocalFile } from './routine-files.ts';

/** The hub that WHEELHOUSE_URL names, or else the local one, which is started if need be. */
export const connect = async (options: HubOptions) => clientAt(await hubLocator(options)());

export async function list(options: HubOptions): Promise<void> {
  const hub = await connect(options);
  const routines = await everyItem(({ cursor }) => hub.call(api.listRoutines, { query: cursor ? { cursor } : {} }));
  const rows = routines.map(({ name, step_count, params, description }) => [
    name,
    String(step_count),
    Object.keys(params).join(', '),
    shorten(description ?? '', 60),
  ]);
  const none = ['No routines yet. Ask an agent to save what it has just done, or import a .yaml file.'];
  print(options, routines, rows.length > 0 ? table(['NAME', 'STEPS', 'PARAMETERS', 'DESCRIPTION'], rows) : none);
}

function paramLines(params: Routine['params']): string[] {
  const rows = Object.entries(params).map(([name, param]) => [
    name,
    param.default === undefined ? `(required${param.password ? ', a password' : ''})` : shorten(param.default, 60),
    param.description ?? '',
  ]);
  return rows.length > 0 ? [...table(['PARAMETER', 'DEFAULT', ''], rows), ''] : [];
}

export async function get(name: string, options: HubOptions): Promise<void> {
  const found = await (await connect(options)).call(api.getRoutine, { params: { name } });
  print(options, found, [
    [found.name, found.description].filter(Boolean).join(': '),
    '',
    ...paramLines(found.params),
    ...found.sentences.map((sentence, index) => `${index + 1}. ${sentence}`),
  ]);
}

export async function exportTo(name: string, file: string | undefined, options: HubOptions): Promise<void> {
  const asTest = file !== undefined && /\.ts$/i.test(file);
  if (file !== undefined && !asTest && !isYamlFile(file)) {
    throw new WheelhouseError('invalid_argument', `The name ${file} does not say which format to write.`, {
      next: 'End it in .yaml for the routine itself, or in .spec.ts for a Playwright test.',
    });
  }
  const hub = await connect(options);
  const request = { params: { name } };
  const text = asTest
    ? (await hub.call(api.exportPlaywrightTest, request)).source
    : (await hub.call(api.getRoutine, request)).yaml;
  if (file === undefined) return void process.stdout.write(text);
  writeLocalFile(file, text);
  print(options, undefined, [`Wrote ${file}.`]);
}

export async function importFrom(file: string, options: HubOptions & { name?: string; replace?: boolean }) {
  const yaml = readRoutineFile(file);
  const name = options.name ?? parseDocument(yaml).get('name');
  if (typeof name !== 'string' || name === '') {
    throw new WheelhouseError('invalid_argument', `${file} names no routine.`, {
      next: 'Give a file that `wheelhouse routine export` wrote, or add --name.',
    });
  }
  const hub = await connect(options);
  const body = { yaml, revision: options.replace ? undefined : 0 };
  const stored = await hub.call(api.putRoutine, { params: { name }, body }).catch((error) => {
    if (options.replace || error.code !== 'failed_precondition') throw error;
    throw new WheelhouseError(error.code, error.message, { next: 'Add --replace, or give another --name.' });
  });
  print(options, stored, [`Saved ${stored.name}, with ${counted(stored.step_count, 'step')}.`]);
}

export async function remove(name: string, options: HubOptions): Promise<void> {
  const result = await (await connect(options)).call(api.deleteRoutine, { params: { name } });
  print(options, result, [`${name} is gone.`]);
}
