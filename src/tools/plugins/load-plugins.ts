import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { z } from 'zod';
import { messageOf, WheelhouseError } from '../../base/errors.ts';
import { within } from '../../base/waiting.ts';
import type { Settings } from '../../config/settings.ts';
import { effectSchema } from '../../protocol/call-details.ts';
import { describeIssues } from '../arguments.ts';
import { createRegistry } from '../registry.ts';
import type { Toolset } from '../tool.ts';
import type { PluginTool } from './plugin.js';
import { toTool } from './plugin-tool.ts';

const LOAD_MS = 30_000;

// 64 characters is the most that model APIs take in a tool's name.
const nameSchema = z.string().regex(/^[a-z][a-z\d_]{0,63}$/, 'Use up to 64 lower-case letters, digits and underscores');

const pluginSchema = z.strictObject({
  // No token could name a longer one.
  name: nameSchema.max(40, 'Use up to 40 characters'),
  description: z.string().optional(),
  tools: z
    .array(
      z.strictObject({
        name: nameSchema,
        description: z.string().min(1),
        effect: effectSchema,
        input: z.custom<object>((input) => typeof input === 'object' && input !== null).optional(),
        run: z.custom<PluginTool['run']>((run) => typeof run === 'function', 'Give a function'),
      }),
    )
    .min(1),
});

const isPath = (specifier: string) => /^[./]|^[^/]+\.mjs$/.test(specifier);

async function loadPlugin(specifier: string, dataDir: string): Promise<Toolset> {
  const loading = import(isPath(specifier) ? pathToFileURL(resolve(dataDir, specifier)).href : specifier);
  const module = await within(loading, LOAD_MS, () => new Error(`It was still loading after ${LOAD_MS / 1000} s.`));
  const parsed = pluginSchema.safeParse(module.default);
  if (!parsed.success) throw new Error(`Its default export is not a toolset. ${describeIssues(parsed.error)}`);
  const { name, description = 'A plug-in', tools } = parsed.data;
  return { name, description, tools: tools.map(toTool) };
}

function requireFreeNames(plugin: Toolset, others: readonly Toolset[]): void {
  if (others.some(({ name }) => name === plugin.name)) throw new Error(`Two toolsets are named ${plugin.name}.`);
  const reserved = others.flatMap(({ accountTools }) => accountTools?.prefix ?? []);
  const taken = reserved.find((prefix) => plugin.tools.some(({ name }) => name.startsWith(prefix)));
  if (taken) throw new Error(`Tool names that start with ${taken} are reserved.`);
  // The registry refuses two tools of one name, aliases included.
  createRegistry([...others, plugin]);
}

/** The built-in toolsets, followed by one for each module in the `plugins` setting. */
export async function withPlugins(
  builtIn: readonly Toolset[],
  { plugins, data_dir }: Pick<Settings, 'plugins' | 'data_dir'>,
): Promise<Toolset[]> {
  const toolsets = [...builtIn];
  for (const specifier of plugins) {
    try {
      const plugin = await loadPlugin(specifier, data_dir);
      requireFreeNames(plugin, toolsets);
      toolsets.push(plugin);
    } catch (error) {
      throw new WheelhouseError('invalid_argument', `The plug-in ${specifier} cannot be used: ${messageOf(error)}`, {
        next: 'Fix it, or remove it from the `plugins` setting.',
      });
    }
  }
  return toolsets;
}
