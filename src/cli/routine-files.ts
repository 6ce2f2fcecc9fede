import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { decodeText } from '../base/decode-text.ts';
import { systemCodeOf, WheelhouseError } from '../base/errors.ts';

export const isYamlFile = (name: string) => /\.ya?ml$/i.test(name);

function explained<T>(verb: string, path: string, work: () => T): T {
  try {
    return work();
  } catch (cause) {
    const reason = systemCodeOf(cause) === 'ENOENT' ? 'there is no such file' : systemCodeOf(cause);
    throw new WheelhouseError('invalid_argument', `Cannot ${verb} ${path}: ${reason}.`, {
      next: `Check the path. A relative one starts from ${process.cwd()}.`,
      cause,
    });
  }
}

export const readLocalFile = (path: string): Buffer => explained('read', path, () => readFileSync(path));

export function readRoutineFile(path: string): string {
  const text = decodeText(readLocalFile(path));
  if (text?.trim()) return text;
  throw new WheelhouseError('invalid_argument', `${path} is empty, or is not UTF-8 text.`, {
    next: 'Give a file that `wheelhouse routine export` wrote.',
  });
}

export const makeFolder = (path: string) => explained('make', path, () => mkdirSync(path, { recursive: true }));

export function writeLocalFile(path: string, content: string): void {
  makeFolder(dirname(path));
  explained('write', path, () => writeFileSync(path, content));
}
