// Local files for `wheelhouse stdio`. A model chooses these paths, and a page may have talked it into one, so only a
// project's ordinary files can be used.
import { realpath } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { JSONRPCMessage, Transport } from '@modelcontextprotocol/client';
import { z } from 'zod';
import { toWheelhouseError, WheelhouseError } from '../base/errors.ts';
import { newId } from '../base/ids.ts';
import { within } from '../base/waiting.ts';
import { failureText } from '../tools/failure-reply.ts';
import { statIfAny } from './file-transfer.ts';
import type { HubApi } from './hub-api.ts';
import { type FileUse, isLocalPath, withLocalFiles } from './local-files.ts';

export const LOCAL_FILES_INSTRUCTION =
  'In `paths` and `filename`, a path that starts with ./ or / is a file of your project; a bare name is a stored file.';

const ROOTS_WAIT_MS = 5000;
const ROOTS_PREFIX = 'wheelhouse_roots';
/** These may be written over. Any other file may be the project's own source. */
const REPLACEABLE = /\.(png|jpe?g|webp|pdf|har)$/i;

const rootsSchema = z.object({ roots: z.array(z.object({ uri: z.string() })) });
const callSchema = z.object({ name: z.string(), arguments: z.record(z.string(), z.unknown()) });

/** With links followed, as far as the path exists. */
async function realPathOf(path: string): Promise<string> {
  const parent = dirname(path);
  return realpath(path).catch(async () => (parent === path ? path : join(await realPathOf(parent), basename(path))));
}

/** The names that lead from `folder` down to `path`, or nothing if it lies elsewhere. */
function stepsInto(folder: string, path: string): string[] | undefined {
  const way = relative(folder, path);
  const steps = way.split(sep);
  return steps[0] === '..' || isAbsolute(way) ? undefined : steps;
}

export function createStdioFiles(client: Pick<Transport, 'send'>, dataDir: string, connect: () => Promise<HubApi>) {
  let clientHasRoots = false;
  const awaitedAnswers = new Map<string, (answer: unknown) => void>();
  const created = new Set<string>();
  /** Calls whose files are on their way. The hub does not know of them yet, so it cannot cancel them. */
  const preparing = new Set<unknown>();

  /** Asked anew for each call that names a path, since a client's roots can change. Nothing if it does not say. */
  async function askForRoots(): Promise<string[] | undefined> {
    const id = newId(ROOTS_PREFIX);
    const answer = new Promise((take) => awaitedAnswers.set(id, take));
    await client.send({ jsonrpc: '2.0', id, method: 'roots/list' });
    const result = await within(answer, ROOTS_WAIT_MS, () => new Error('No answer')).catch(() => undefined);
    awaitedAnswers.delete(id);
    const uris = rootsSchema.safeParse(result).data?.roots.map(({ uri }) => uri);
    return uris?.filter((uri) => uri.startsWith('file:')).map((uri) => fileURLToPath(uri));
  }

  async function projectFolders(): Promise<string[]> {
    const roots = clientHasRoots ? await askForRoots() : [];
    if (!roots) return [];
    const folders = await Promise.all((roots.length > 0 ? roots : [process.cwd()]).map(realPathOf));
    // The home or root folder is nobody's project. Desktop apps start servers there, and a terminal client that was
    // started there names it as its root.
    const home = await realPathOf(homedir());
    return folders.filter((folder) => !stepsInto(folder, home) && folder !== dirname(folder));
  }

  async function objectionTo(path: string, use: FileUse, folders: string[]): Promise<string | undefined> {
    const ways = folders.map((folder) => stepsInto(folder, path)).filter((steps) => steps !== undefined);
    if (ways.length === 0)
      return `is outside the project (${folders.join(', ') || 'none is known, and a home folder is not one'})`;
    if (ways.every((steps) => steps.some((name) => name.startsWith('.')))) return 'is hidden, or in a hidden folder';
    if (stepsInto(await realPathOf(dataDir), path)) return "is in the hub's data folder";
    const existing = await statIfAny(path);
    if (use === 'read') return existing?.isFile() ? undefined : 'is not a file here';
    const mayReplace = use === 'append' || created.has(path) || REPLACEABLE.test(path);
    return existing && !mayReplace ? 'exists, and is not written over' : undefined;
  }

  async function prepareCall(
    message: JSONRPCMessage & { params?: object },
    { name, arguments: given }: z.infer<typeof callSchema>,
  ) {
    const notes: string[] = [];
    /** Adding rows to a file gives no right to write over it later. */
    const foundOnDisk = new Set<string>();
    let asking: Promise<string[]> | undefined;
    const call = await withLocalFiles(await connect(), name, given, async (argument, use) => {
      if (!isLocalPath(argument)) return undefined;
      asking ??= projectFolders();
      const folders = await asking;
      const here = await realPathOf(process.cwd());
      const base = folders.some((folder) => stepsInto(folder, here)) ? here : (folders[0] ?? here);
      const path = await realPathOf(resolve(base, argument));
      const objection = await objectionTo(path, use, folders);
      if (await statIfAny(path)) foundOnDisk.add(path);
      if (!objection) return path;
      notes.push(`${argument} ${objection}, so it was taken as a name among the browser's files.`);
      return undefined;
    });

    async function finish(reply: JSONRPCMessage): Promise<JSONRPCMessage> {
      if (!('result' in reply) || !Array.isArray(reply.result.content) || !reply.result.content[0]?.text) return reply;
      const { result } = reply;
      const [first, ...rest] = reply.result.content;
      try {
        const paths = await call.fetchOutputs(first.text, { failed: result.isError === true });
        for (const path of paths) if (!foundOnDisk.has(path)) created.add(path);
        notes.push(...paths.map((path) => `Wrote ${path}`));
      } catch (error) {
        notes.push(failureText(toWheelhouseError(error)));
        result.isError = true;
      }
      if (notes.length > 0) result.content = [{ ...first, text: [first.text, ...notes].join('\n') }, ...rest];
      return reply;
    }

    return { outgoing: { ...message, params: { ...message.params, arguments: call.args } }, finish };
  }

  return {
    /** Whether the message answers a question of this bridge's own, and so is not for the hub. */
    takeRootsAnswer(message: JSONRPCMessage): boolean {
      if ('method' in message || !String(message.id).startsWith(ROOTS_PREFIX)) return false;
      awaitedAnswers.get(String(message.id))?.('result' in message ? message.result : undefined);
      return true;
    },

    /** The message as the hub should get it, and what to do with its reply. */
    async prepare(message: JSONRPCMessage) {
      const unchanged = { outgoing: message, finish: async (reply: JSONRPCMessage) => reply };
      if (!('method' in message)) return unchanged;
      if (message.method === 'initialize') clientHasRoots = Object(message.params?.capabilities).roots !== undefined;
      if (message.method === 'notifications/cancelled') preparing.delete(message.params?.requestId);
      const call = message.method === 'tools/call' ? callSchema.safeParse(message.params).data : undefined;
      if (!call || !('id' in message)) return unchanged;
      preparing.add(message.id);
      try {
        const prepared = await prepareCall(message, call);
        if (preparing.has(message.id)) return prepared;
        throw new WheelhouseError('failed_precondition', 'The call was cancelled before it began.');
      } finally {
        preparing.delete(message.id);
      }
    },
  };
}
