import { Command } from 'commander';
import { vi } from 'vitest';
import { childOf, keysOf, outlineOf } from '../../src/config/outline.ts';
import { settingsSchema } from '../../src/config/settings.ts';
import { otherArgumentsOf } from '../../src/tools/other-names.ts';
import { TOOLS, TOOLSETS } from './tools.ts';

/** Every command that has no subcommands, with the words that name it. */
export async function allCommands() {
  const parse = vi.spyOn(Command.prototype, 'parseAsync').mockResolvedValue(undefined);
  await import('../../src/cli/main.ts');
  const [program] = parse.mock.contexts;
  parse.mockRestore();
  const leaves = (command, words) =>
    command.commands.length === 0
      ? { command, name: words.join(' ') }
      : command.commands.flatMap((child) => leaves(child, [...words, child.name()]));
  return leaves(program, []);
}

/** A line for each key and choice that a schema takes, and for each key that may be left out. */
function namesIn(outline, path) {
  if (!outline) return [];
  return [
    path,
    ...(outline.enum ?? []).map((choice) => `${path} = ${choice}`),
    // The registry checks these names, not the schema.
    ...(path.endsWith('toolsets[]') ? TOOLSETS.map((name) => `${path} = ${name}`) : []),
    // Beside these, it takes the name of any character set.
    ...(path === 'tool browser_files.encoding' ? [`${path} = text`, `${path} = base64`] : []),
    ...namesIn(outline.items, `${path}[]`),
    ...(keysOf(outline).size === 0 ? namesIn(childOf(outline, 'NAME'), `${path}.NAME`) : []),
    ...[...keysOf(outline)].flatMap(([key, child]) => [
      ...namesIn(child, `${path}.${key}`),
      ...(outline.required?.includes(key) ? [] : [`${path}.${key} is optional`]),
    ]),
  ];
}

function namesOfRoute({ endpoint }) {
  const route = `route ${endpoint.method} ${endpoint.path}`;
  const parts = ['query', 'body', 'response'].filter((part) => endpoint[part]);
  return [route, ...parts.flatMap((part) => namesIn(outlineOf(endpoint[part]), `${route} ${part}`))].filter(
    (name) => !/ response.* is optional$/.test(name),
  );
}

/** All that a program written against this version may rely on: tools, routes, commands, flags and settings. */
export async function publicNames(routes) {
  const commands = await allCommands();
  const names = [
    ...TOOLS.flatMap(({ name, input, toolsets }) => [
      ...namesIn(outlineOf(input), `tool ${name}`),
      ...otherArgumentsOf(name).flatMap((other) => [`tool ${name}.${other}`, `tool ${name}.${other} is optional`]),
      ...toolsets.map((toolset) => `tool ${name} is in ${toolset}`),
    ]),
    ...routes.flatMap(namesOfRoute),
    ...commands.flatMap(({ command, name }) => command.options.map(({ long }) => `command ${name} ${long}`)),
    ...namesIn(outlineOf(settingsSchema), 'settings'),
  ];
  return [...new Set(names)].sort();
}
