import { readFileSync } from 'node:fs';
import { decodeText } from '../base/decode-text.ts';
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

/** Undefined when there is no such file. */
export function readSettingsText(path: string): string | undefined {
  const bytes = readIfPresent(path);
  if (bytes === undefined) return undefined;
  const text = decodeText(bytes);
  if (text !== undefined) return text;
  throw new WheelhouseError('invalid_argument', `${path} is not valid UTF-8 text.`, {
    next: 'Save it again with the encoding UTF-8.',
  });
}
