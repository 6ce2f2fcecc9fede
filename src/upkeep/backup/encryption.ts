import { createReadStream } from 'node:fs';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { Decrypter, Encrypter } from 'age-encryption';
import { messageOf, WheelhouseError } from '../../base/errors.ts';

// An encrypted backup is the same archive in the age format, so `age --decrypt` opens it too.

const AGE_HEADER = 'age-encryption.org/v1\n';

// By default Node 20 would queue thousands of chunks here.
const toWeb = (bytes: Readable) =>
  Readable.toWeb(bytes, { strategy: { highWaterMark: 4 } }) as ReadableStream<Uint8Array>;

export async function isEncrypted(file: string): Promise<boolean> {
  return (await text(createReadStream(file, { end: AGE_HEADER.length - 1 }))) === AGE_HEADER;
}

export async function encrypt(bytes: Readable, passphrase: string): Promise<Readable> {
  const encrypter = new Encrypter();
  encrypter.setPassphrase(passphrase);
  return Readable.from(await encrypter.encrypt(toWeb(bytes)));
}

/** The stream fails at the first part that was altered or cut off. */
export async function decrypt(bytes: Readable, passphrase: string): Promise<Readable> {
  const decrypter = new Decrypter();
  decrypter.addPassphrase(passphrase);
  try {
    return Readable.from(await decrypter.decrypt(toWeb(bytes)));
  } catch (error) {
    bytes.destroy();
    if (!messageOf(error).includes('no identity matched')) throw error;
    throw new WheelhouseError('permission_denied', 'That is not the passphrase of this backup. Nothing was restored.', {
      next: 'Try again. If the file was encrypted to a key instead, open it with `age --decrypt` first.',
    });
  }
}
