import type { IncomingMessage } from 'node:http';
import type { Readable } from 'node:stream';
import { Busboy } from '@fastify/busboy';
import { WheelhouseError } from '../base/errors.ts';

const badUpload = (message: string) =>
  new WheelhouseError('invalid_argument', message, {
    next: 'Send the bytes as the body with ?name=report.pdf, or a multipart form with one file.',
  });

/** A refusal in mid-upload must leave the connection open, or the client never reads it. */
async function* bodyOf(stream: Readable): AsyncIterable<Uint8Array> {
  try {
    yield* stream.iterator({ destroyOnReturn: false });
  } catch {
    throw badUpload('The upload was cut off, and nothing was stored.');
  }
}

/** The one file of a form. Its bytes end only once the form has, so that a second file fails the first. */
function fileInForm(incoming: IncomingMessage, contentType: string) {
  return new Promise<{ name: string; bytes: AsyncIterable<Uint8Array> }>((resolve, reject) => {
    const form = new Busboy({ headers: { 'content-type': contentType }, limits: { files: 1, fields: 0 } });
    const ended = new Promise<void>((finish, fail) => {
      form.on('finish', finish).on('error', () => fail(badUpload('The form is malformed or was cut off.')));
      form.on('filesLimit', () => fail(badUpload('The form holds more than one file.')));
      incoming.on('error', () => fail(badUpload('The upload was cut off, and nothing was stored.')));
    });
    ended.then(() => reject(badUpload('The form holds no file.')), reject);
    form.on('file', (_field, stream, name) => {
      ended.catch((error) => stream.destroy(error));
      stream.on('error', () => {});
      async function* bytes() {
        for await (const chunk of stream) yield chunk;
        await ended;
      }
      resolve({ name, bytes: bytes() });
    });
    incoming.pipe(form);
  }).catch((error) => Promise.reject(error instanceof WheelhouseError ? error : badUpload('The form is malformed.')));
}

/** The file in a request: its body, or the one file of its form. `givenName` goes before the form's. */
export async function uploadIn(incoming: IncomingMessage, givenName: string | undefined) {
  const contentType = incoming.headers['content-type'] ?? '';
  const form = /^multipart\/form-data/i.test(contentType) ? await fileInForm(incoming, contentType) : undefined;
  const name = givenName ?? form?.name;
  if (!name) throw badUpload('The file has no name.');
  const expectedSize = form ? 0 : Number(incoming.headers['content-length'] ?? 0);
  return { name, bytes: form?.bytes ?? bodyOf(incoming), expectedSize };
}
