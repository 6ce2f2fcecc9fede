// Node 20's own TextDecoder takes windows-1252 for Latin-1, and so loses characters such as € and Š.
import { getBOMEncoding, TextDecoder } from '@exodus/bytes/encoding.js';

/**
 * The text of a file, in the encoding that its byte-order mark names, or else in `encoding`. Undefined when the bytes
 * are not valid in it: nothing is guessed. With `partial`, the bytes may end in the middle of a character.
 */
export function decodeText(bytes: Uint8Array, encoding = 'utf-8', { partial = false } = {}): string | undefined {
  const decoder = new TextDecoder(getBOMEncoding(bytes) ?? encoding, { fatal: true });
  try {
    const text = decoder.decode(bytes, { stream: partial });
    // Real text has no NUL characters, but UTF-16 decoded as UTF-8 does.
    return text.includes('\0') ? undefined : text.replace(/\r\n?/g, '\n');
  } catch {
    return undefined;
  }
}
