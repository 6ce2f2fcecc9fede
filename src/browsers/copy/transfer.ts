import { Readable } from 'node:stream';
import type { z } from 'zod';
import { counted } from '../../base/counted.ts';
import type { Copied } from '../../protocol/api/browsers.ts';
import type { Command } from '../../protocol/command.ts';
import {
  beginReading,
  beginWriting,
  endTransfer,
  type Omission,
  readParts,
  writeParts,
} from '../../protocol/commands/copy.ts';

export type SendToWorker = <Params extends z.ZodType, Result extends z.ZodType>(
  command: Command<Params, Result>,
  params: z.input<Params>,
) => Promise<z.output<Result>>;

interface Ends {
  original: SendToWorker;
  /** Resolves once the copy runs. The original is read meanwhile. */
  startCopy(): Promise<SendToWorker>;
}

type Reply = z.output<typeof readParts.result>;

// With replies of about 2 MB, this bounds what one copy holds of the hub's memory.
const REPLIES_AHEAD = 12;
const MAX_WARNINGS = 20;

const OMITTED: Record<Omission['cause'], (count: number) => string> = {
  crypto_key: (count) => `${counted(count, 'IndexedDB record')} with a non-extractable CryptoKey`,
  value: (count) => `${counted(count, 'IndexedDB record')} with a value that cannot be copied, such as a file handle`,
  database: (count) => `${counted(count, 'IndexedDB database')} that could not be read, or that a page keeps locked`,
  origin: () => 'localStorage and IndexedDB, since Chromium does not open that address',
};

/** Moves the logins from one worker to another. They pass through the hub's memory, and touch no disk on the way. */
export async function transferLogins(id: string, sites: string[] | undefined, ends: Ends): Promise<Copied> {
  async function* read(): AsyncGenerator<Reply> {
    await ends.original(beginReading, { id, sites });
    for (let reply: Reply | undefined; !reply?.end; yield reply) reply = await ends.original(readParts, { id });
  }
  // An error is thrown by the loop below.
  const replies = Readable.from(read(), { highWaterMark: REPLIES_AHEAD }).on('error', () => {});
  replies.read(0);

  const warnings: string[] = [];
  let unlisted = 0;
  function warn(sentence: string): void {
    if (warnings.length < MAX_WARNINGS) warnings.push(sentence);
    else unlisted += 1;
  }

  try {
    const copy = await ends.startCopy();
    await copy(beginWriting, { id });
    let counts = { cookies: 0, refusedCookies: 0, origins: 0 };
    for await (const { parts, omissions, end } of replies as AsyncIterable<Reply>) {
      if (parts.length > 0) counts = await copy(writeParts, { id, parts });
      for (const { origin, cause, count } of omissions) {
        warn(`Left out of ${new URL(origin).origin}: ${OMITTED[cause](count)}.`);
      }
      const empty = sites?.filter((_, index) => end?.emptySites.includes(index)) ?? [];
      for (const site of empty) warn(`The original has no cookies or storage for ${site}.`);
    }
    await copy(endTransfer, { id });
    const { refusedCookies, ...copied } = counts;
    if (refusedCookies > 0) warn(`Left out ${counted(refusedCookies, 'cookie')} as expired or invalid.`);
    return { ...copied, warnings: unlisted > 0 ? [...warnings, `And ${unlisted} more.`] : warnings };
  } finally {
    replies.destroy();
  }
}
