// Lets a tool call name files on the caller's own disk, which the hub may not share.
import { createHash } from 'node:crypto';
import { hostname } from 'node:os';
import { basename, resolve } from 'node:path';
import { WheelhouseError } from '../base/errors.ts';
import { fromJsonText } from '../base/json-text.ts';
import { toFileName } from '../protocol/file-name.ts';
import { downloadFile, prepareToWrite, statIfAny, uploadFile } from './file-transfer.ts';
import type { HubApi } from './hub-api.ts';

type Args = Record<string, unknown>;

/** `append` reads the file and writes it back. */
export type FileUse = 'read' | 'write' | 'append';

/** The absolute path of the local file that an argument names, or nothing to leave the argument to the hub. */
export type ResolvePath = (given: string, use: FileUse) => Promise<string | undefined>;

interface Output {
  /** As the caller wrote it. */
  given: string;
  /** In the browser's store. */
  name: string;
  path: string;
  mode?: number;
}

/** A bare name is a stored file. A path from `.`, `..`, the root or a Windows drive is the caller's own. */
export const isLocalPath = (given: string) => /^(\.{0,2}|[a-z]:)[/\\]/i.test(given);

export const anyLocalPath: ResolvePath = async (given) => (isLocalPath(given) ? resolve(given) : undefined);

const INPUT_ARGUMENTS = ['paths', 'rows', 'file'];

/** The hub also takes a list as JSON text, as some models send it. */
const asList = (value: unknown) => (typeof value === 'string' && value.startsWith('[') ? fromJsonText(value) : value);

function directionOf(tool: string, { action, append }: Args): FileUse {
  if (tool.endsWith('set_storage_state') || action === 'import') return 'read';
  return String(append) === 'true' ? 'append' : 'write';
}

/** Saving replaces a stored file of the same name, and two projects may each be saving their own `page.png`. */
function storedNameFor(path: string): string {
  const digest = createHash('sha256').update(`${hostname()} ${path}`).digest('hex').slice(0, 6);
  return toFileName(`${digest}-${basename(path)}`) ?? digest;
}

/** The files that the hub says it saved, in order. What a page says is left out. */
function savedIn(reply: string): { name: string; id: string }[] {
  const own = reply.replace(/<untrusted-page>.*?(<\/untrusted-page>|$)/gs, '');
  const mentions = own.matchAll(/Saved ("(?:[^"\\\n]|\\["\\])*") \([\d.]+ \w+, (file_\w+)\)/g);
  return [...mentions].map(([, name = '""', id = '']) => ({ name: JSON.parse(name), id }));
}

/**
 * 1. Uploads each local file that the call reads, and puts its id in the arguments.
 * 2. Gives each local file that the call writes a name in the browser's store.
 * 3. `fetchOutputs`, given the reply, downloads those that the call saved.
 */
export async function withLocalFiles(api: HubApi, tool: string, given: Args, resolvePath: ResolvePath) {
  const outputs: Output[] = [];

  async function input(value: unknown, browser: string | undefined): Promise<unknown> {
    // What an earlier step of the batch saves is not on the disk yet.
    const savedEarlier = outputs.find((earlier) => earlier.given === value);
    if (savedEarlier) return savedEarlier.name;
    const path = typeof value === 'string' && (await resolvePath(value, 'read'));
    return path ? (await uploadFile(api, path, browser)).id : value;
  }

  async function output(name: string, args: Args, use: FileUse, browser: string | undefined): Promise<void> {
    const { filename } = args;
    const path = typeof filename === 'string' && (await resolvePath(filename, use));
    if (!path) return;
    await prepareToWrite(path);
    const stored = storedNameFor(path);
    args.filename = stored;
    if (outputs.some((earlier) => earlier.path === path)) return;
    // Rows are added to the local file's, and never to those of an older copy in the store.
    if (use === 'append') {
      if (await statIfAny(path)) await uploadFile(api, path, browser, stored);
      else args.append = false;
    }
    // Whoever can read a storage state has the logins.
    outputs.push({ given: filename, name: stored, path, mode: name.endsWith('storage_state') ? 0o600 : undefined });
  }

  async function convert(name: string, written: Args, outerBrowser?: string): Promise<Args> {
    const args = { ...written };
    for (const key of ['paths', 'steps']) if (key in args) args[key] = asList(args[key]);
    const browser = typeof args.browser_id === 'string' ? args.browser_id : outerBrowser;
    const use = directionOf(name, args);
    for (const key of [...INPUT_ARGUMENTS, ...(use === 'read' ? ['filename'] : [])].filter((key) => key in args)) {
      const value = args[key];
      const stored = [];
      for (const each of Array.isArray(value) ? value : [value]) stored.push(await input(each, browser));
      args[key] = Array.isArray(value) ? stored : stored[0];
    }
    // A video is saved by the call that stops it, which takes a path of its own.
    if (use !== 'read' && name !== 'browser_start_video') await output(name, args, use, browser);
    if (name !== 'browser_batch' || !Array.isArray(args.steps)) return args;
    const steps = [];
    for (const step of args.steps) {
      const hasArguments = typeof step?.arguments === 'object' && step.arguments !== null;
      steps.push(
        hasArguments ? { ...step, arguments: await convert(String(step.tool), step.arguments, browser) } : step,
      );
    }
    return { ...args, steps };
  }

  return {
    args: await convert(tool, given),

    /** Returns the paths written. A call that failed may have saved only some of its files. */
    async fetchOutputs(reply: string, { failed }: { failed: boolean }): Promise<string[]> {
      const saved = outputs.length > 0 ? savedIn(reply) : [];
      const written: string[] = [];
      for (const { name, path, mode } of outputs) {
        // Each save under a name replaces the one before it.
        const file = saved.findLast((each) => each.name === name);
        if (file) await downloadFile(api, file.id, path, mode);
        if (file) written.push(path);
        else if (!failed) {
          throw new WheelhouseError('failed_precondition', `The call ran, but saved nothing for ${path}.`, {
            next: "Look for it among the browser's files, and check what happened before you repeat the call.",
          });
        }
      }
      return written;
    },
  };
}
