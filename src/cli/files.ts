import { join, resolve } from 'node:path';
import type { Command } from 'commander';
import { WheelhouseError } from '../base/errors.ts';
import { downloadFile, prepareToWrite, statIfAny, storedFiles, uploadFile } from '../mcp/file-transfer.ts';
import { describeFile, formatSize, toFileName } from '../protocol/file-name.ts';
import { timeOf } from './as-admin.ts';
import { addCommand, type CommonOptions, print, table } from './command.ts';

const connectAsAgent = async (options: CommonOptions) => (await import('./shell/connect.ts')).connectAsAgent(options);

type FilesOptions = CommonOptions & { browser?: string };

async function list(options: FilesOptions): Promise<void> {
  const files = await storedFiles(await connectAsAgent(options), options.browser);
  const rows = files.map((file) => [file.id, file.name, formatSize(file.size), file.source, timeOf(file.created_at)]);
  print(options, files, table(['ID', 'NAME', 'SIZE', 'SOURCE', 'CREATED'], rows));
}

async function put(paths: string[], options: FilesOptions): Promise<void> {
  const api = await connectAsAgent(options);
  const files = [];
  for (const path of paths) files.push(await uploadFile(api, resolve(path), options.browser));
  print(
    options,
    files,
    files.map((file) => `Stored ${describeFile(file)}.`),
  );
}

/** A site chose the stored name, so under that name nothing is written over. */
async function destinationOf(given: string | undefined, storedName: string): Promise<string> {
  const isFolder = given === undefined || /[/\\]$/.test(given) || (await statIfAny(given))?.isDirectory();
  if (!isFolder) return resolve(given);
  const path = resolve(join(given ?? '.', toFileName(storedName) ?? 'file'));
  if (!(await statIfAny(path))) return path;
  throw new WheelhouseError('failed_precondition', `${path} exists.`, {
    next: 'To write over it, give that path as the destination.',
  });
}

async function get(name: string, destination: string | undefined, options: FilesOptions): Promise<void> {
  const api = await connectAsAgent(options);
  const files = await storedFiles(api, options.browser);
  const file = files.find(({ id }) => id === name) ?? files.find((stored) => stored.name === toFileName(name));
  if (!file) {
    throw new WheelhouseError('not_found', `The browser has no file ${JSON.stringify(name)}.`, {
      next: 'See its files with `wheelhouse files list`.',
    });
  }
  const path = await destinationOf(destination, file.name);
  await prepareToWrite(path);
  await downloadFile(api, file.id, path);
  print(options, { ...file, path }, [`Wrote ${path}`]);
}

export function addFiles(program: Command): void {
  const group = program
    .command('files')
    .description("move files between this machine and a browser's store")
    .addHelpText('after', '\nExample:\n  wheelhouse files get invoice.pdf');
  const add = (usage: string, description: string, example: string) =>
    addCommand(group, { usage, description, example: `files ${example}`, json: true }).option(
      '--browser <name>',
      'whose files (default: the browser that a call with no browser_id gets)',
    );
  add('list', "list a browser's files, newest first", 'list').action(list);
  add('put <file...>', "add local files to a browser's store", 'put ./report.pdf').action(put);
  add(
    'get <name> [destination]',
    'fetch a stored file by name or id, into a file or folder',
    'get invoice.pdf ./invoices/',
  ).action(get);
}
