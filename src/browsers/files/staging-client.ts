import { type IncomingMessage, request } from 'node:http';
import type { Socket } from 'node:net';
import { pipeline, type Readable } from 'node:stream';
import { WheelhouseError } from '../../base/errors.ts';
import type { Upload } from '../../protocol/commands/files.ts';
import type { Browsers } from '../browser.ts';

const TRANSFER_TIMEOUT_MS = 10 * 60_000;

function transferFailed(cause: unknown): WheelhouseError {
  if (cause instanceof WheelhouseError) return cause;
  return new WheelhouseError('unavailable', 'A file could not be moved between the hub and the browser.', {
    next: 'Try again.',
    cause,
  });
}

export type StagingClient = ReturnType<typeof createStagingClient>;

/** The hub's client for a sandbox's staging folder. It trusts only the bytes: never a name, path or size. */
export function createStagingClient(browsers: Pick<Browsers, 'dial'>) {
  async function exchange<T>(
    browserId: string,
    { body, signal, ...options }: { method: string; path: string; body?: Readable; signal?: AbortSignal },
    read: (answer: IncomingMessage) => Promise<T>,
  ): Promise<T> {
    const socket = await browsers.dial(browserId, 'files');
    const timer = setTimeout(() => socket.destroy(), TRANSFER_TIMEOUT_MS);
    try {
      const asking = request({ ...options, signal, createConnection: () => socket as Socket });
      const answered = new Promise<IncomingMessage>((resolve, reject) => {
        asking.on('response', resolve).on('error', reject).on('close', reject);
      });
      if (body) pipeline(body, asking, () => {});
      else asking.end();
      return await read(await answered);
    } catch (error) {
      throw transferFailed(signal?.aborted ? signal.reason : error);
    } finally {
      clearTimeout(timer);
      socket.destroy();
    }
  }

  const succeeded = async ({ statusCode }: IncomingMessage) => statusCode === 200;

  return {
    /** Resolves with undefined if nothing is staged under that id. */
    fetch<T>(
      browserId: string,
      stagedId: string,
      keep: (bytes: Readable, claimedSize: number) => Promise<T>,
      signal?: AbortSignal,
    ): Promise<T | undefined> {
      return exchange(browserId, { method: 'GET', path: `/${stagedId}`, signal }, async (answer) =>
        answer.statusCode === 200 ? keep(answer, Number(answer.headers['content-length'] ?? 0)) : undefined,
      );
    },

    /** What is not dropped now goes when the browser next starts. */
    async drop(browserId: string, stagedId: string): Promise<void> {
      const signal = AbortSignal.timeout(5000);
      await exchange(browserId, { method: 'DELETE', path: `/${stagedId}`, signal }, succeeded).catch(() => {});
    },

    async send(browserId: string, upload: Upload, open: () => Promise<Readable>, signal?: AbortSignal): Promise<void> {
      const path = `/${upload.stagedId}/${encodeURIComponent(upload.name)}`;
      // Rewriting the file would invalidate it in a form that already holds it.
      if (await exchange(browserId, { method: 'HEAD', path, signal }, succeeded)) return;
      const body = await open();
      try {
        if (await exchange(browserId, { method: 'PUT', path, body, signal }, succeeded)) return;
        throw transferFailed(new Error('The worker could not write the file.'));
      } finally {
        body.destroy();
      }
    },
  };
}
