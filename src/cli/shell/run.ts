import { mkdtemp, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { type ErrorCode, messageOf, WheelhouseError } from '../../base/errors.ts';
import { printable } from '../../base/text.ts';
import type { HubApi } from '../../mcp/hub-api.ts';
import { anyLocalPath, withLocalFiles } from '../../mcp/local-files.ts';
import type { ResponseOf } from '../../protocol/api/endpoint.ts';
import type { callTool } from '../../protocol/api/tools.ts';
import { connectAsAgent } from './connect.ts';
import type { ListedTool } from './help.ts';
import { type OwnOptions, takeOwnFlags } from './own-flags.ts';
import { SHORT_FORMS } from './short-forms.ts';
import { parseToolArguments } from './tool-arguments.ts';

type Reply = ResponseOf<typeof callTool>;

const EXIT_CODES: Partial<Record<ErrorCode, number>> = { invalid_argument: 2, approval_pending: 3 };

/** A page's text keeps its lines and tabs, and cannot drive the terminal. */
const harmless = (text: string) => text.replace(/[^\n\t]+/g, printable);

function print(options: OwnOptions, reply: { text: string; [key: string]: unknown }): void {
  console.log(harmless(options.json ? JSON.stringify(reply) : reply.text));
}

async function findTool(api: HubApi, name: string | undefined) {
  const { tools } = await api.json<{ tools: ListedTool[] }>('GET', '/api/tools');
  const named = (wanted: string | undefined) => tools.find((tool) => tool.name === wanted);
  const written = name?.replaceAll('-', '_');
  return { tools, tool: named(written) ?? named(`browser_${written}`) };
}

/** A terminal cannot show an image, so each goes to a file that an agent can open. */
async function saveImages({ images = [] }: Reply): Promise<string[]> {
  if (images.length === 0) return [];
  const folder = await mkdtemp(join(tmpdir(), 'wheelhouse-'));
  return Promise.all(
    images.map(async ({ mime_type, base64 }, index) => {
      const path = join(folder, `image-${index + 1}.${/^image\/(\w+)$/.exec(mime_type)?.[1] ?? 'bin'}`);
      await writeFile(path, base64, 'base64');
      return path;
    }),
  );
}

async function call(api: HubApi, tool: string, given: Record<string, unknown>, options: OwnOptions): Promise<number> {
  const { args, fetchOutputs } = await withLocalFiles(api, tool, given, anyLocalPath);
  const reply = await api
    .json<Reply>('POST', `/api/tools/${encodeURIComponent(tool)}`, { json: args })
    .catch(async (error) => {
      // A batch that stops has saved the files of its earlier steps.
      await fetchOutputs(messageOf(error), { failed: true });
      throw error;
    });
  const outputs = await fetchOutputs(reply.text, { failed: !reply.success });
  const files = outputs.length >= (reply.images?.length ?? 0) ? outputs : [...outputs, ...(await saveImages(reply))];
  const text = [reply.text, ...files.map((path) => `Wrote ${path}`)].join('\n');
  print(options, { text, data: reply.data, ...(files.length > 0 && { files }) });
  return reply.success ? 0 : 1;
}

/** The command's own part is printed first, since it needs no hub. */
async function showHelp(command: string, name: string | undefined, options: OwnOptions): Promise<number> {
  const { commandHelp, toolHelp, toolList } = await import('./help.ts');
  if (options.help) console.log(`${commandHelp(command).join('\n')}\n`);
  // Asking about the command alone must not start a hub.
  if (options.help && (command !== 'call' || name === undefined)) {
    console.log(name ? `For its other flags: wheelhouse call ${name} --help` : 'To list the tools: wheelhouse call');
    return 0;
  }
  const { tools, tool } = await findTool(await connectAsAgent(options), name);
  if (name !== undefined && !tool) {
    throw new WheelhouseError('invalid_argument', `You have no tool ${JSON.stringify(name)}.`, {
      next: 'List yours with `wheelhouse call`.',
    });
  }
  print(options, { text: (tool ? toolHelp(tool) : toolList(tools)).join('\n'), data: tool ?? { tools } });
  return 0;
}

async function run(command: string, words: string[], options: OwnOptions): Promise<number> {
  const short = SHORT_FORMS[command];
  const [name, ...rest] = short ? [short.tool, ...words] : words;
  if (options.help || name === undefined) return showHelp(command, name, options);
  if (name.startsWith('-')) {
    throw new WheelhouseError('invalid_argument', "The tool's name comes first.", {
      next: 'Write wheelhouse call TOOL --ARGUMENT VALUE. With no tool, it lists them.',
    });
  }
  const api = await connectAsAgent(options);
  const { tool } = await findTool(api, name);
  const args = { ...parseToolArguments(rest, tool?.input_schema ?? {}, short?.words), ...short?.fixed };
  // These two are for local files, so there a bare name is one too.
  if (command === 'screenshot' && typeof args.filename === 'string') args.filename = resolve(args.filename);
  if (command === 'upload' && Array.isArray(args.paths)) args.paths = args.paths.map((path) => resolve(String(path)));
  return call(api, tool?.name ?? name, args, options);
}

async function report(thrown: unknown, options: OwnOptions): Promise<number> {
  const { failureText } = await import('../../tools/failure-reply.ts');
  const error = thrown instanceof WheelhouseError ? thrown : new WheelhouseError('internal', messageOf(thrown));
  const { code, details } = error;
  const waits = code === 'approval_pending' && !details.running;
  const text = failureText(error) + (waits ? `\nIn a shell, wait with: wheelhouse wait ${details.request_id}` : '');
  if (options.json) print(options, { text, data: details, error_code: code });
  else console.error(harmless(text));
  return EXIT_CODES[code] ?? 1;
}

/** Runs `wheelhouse call` or one of its short forms, and gives the exit code. */
export async function runToolCommand(command: string, words: string[]): Promise<number> {
  let options: OwnOptions = {};
  try {
    const parsed = takeOwnFlags(words);
    options = parsed.options;
    return await run(command, parsed.rest, options);
  } catch (error) {
    return report(error, options);
  }
}
