import { normalizeEncoding } from '@exodus/bytes/encoding.js';
import { decodeText } from '../../base/decode-text.ts';
import { WheelhouseError } from '../../base/errors.ts';
import { shorten } from '../../base/text.ts';

const EXAMPLES = 'windows-1252 (Excel in western countries), windows-1250, shift_jis or utf-16le';

/** The text of a stored file. `encoding` is a tool's argument, and a byte-order mark beats it. */
export function textOf(name: string, bytes: Uint8Array, encoding = 'utf-8', options = { partial: false }): string {
  if ((normalizeEncoding(encoding) ?? 'replacement') === 'replacement') {
    throw new WheelhouseError(
      'invalid_argument',
      `${JSON.stringify(shorten(encoding, 40))} is not a known \`encoding\`.`,
      {
        next: `Use one that browsers know, such as ${EXAMPLES}.`,
      },
    );
  }
  const text = decodeText(bytes, encoding, options);
  if (text !== undefined) return text;
  throw new WheelhouseError(
    'invalid_argument',
    `${JSON.stringify(name)} is not valid ${encoding.toUpperCase()} text.`,
    {
      next: `Call again with the \`encoding\` that it was saved in, such as ${EXAMPLES}.`,
    },
  );
}
