import { readFileSync } from 'node:fs';
import { systemCodeOf, WheelhouseError } from '../base/errors.ts';

function readIfPresent(path: string): Buffer | undefined {
  try {
    return readFileSync(path);
  } catch (error) {
    const code = systemCodeOf(error);
    if (code === 'ENOENT' || code === 'ENOTDIR') return undefined;
    throw new WheelhouseError('failed_precondition', `${path} cannot be read (${code}).`, {
      next: code === 'EISDIR' ? 'It is a folder; name a file.' : 'Check its owner and permissions.',
      cause: error,
    });
  }
}

/** Not `decodeText`, whose tables of other encodings would add 30 ms to every shell command. */
function decodeUnicode(bytes: Buffer): string | undefined {
  const encoding = { fffe: 'utf-16le', feff: 'utf-16be' }[bytes.toString('hex', 0, 2)] ?? 'utf-8';
  try {
    const text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
    // No text has NULs, but UTF-16 that is read as UTF-8 does.
    return text.includes('\0') ? undefined : text.replace(/\r\n?/g, '\n');
  } catch {
    return undefined;
  }
}

/** Undefined when there is no such file. */
export function readSettingsText(path: string): string | undefined {
  const bytes = readIfPresent(path);
  if (bytes === undefined) return undefined;
  const text = decodeUnicode(bytes);
  if (text !== undefined) return text;
  throw new WheelhouseError('invalid_argument', `${path} is not valid UTF-8 text.`, {
    next: 'Save it again with the encoding UTF-8.',
  });
}
