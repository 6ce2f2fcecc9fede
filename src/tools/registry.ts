import type { Caller } from '../accounts/caller.ts';
import { WheelhouseError } from '../base/errors.ts';
import { nearest, shorten } from '../base/text.ts';
import { type Capability, hasRole } from '../protocol/access.ts';
import { aliasesOf, LEFT_OUT, withoutDots } from './other-names.ts';
import { leastRole, type RegisteredTool, type Toolset } from './tool.ts';

export type Registry = ReturnType<typeof createRegistry>;

function toolsByName(toolsets: readonly Toolset[]): Map<string, RegisteredTool> {
  const byName = new Map<string, RegisteredTool>();
  for (const tool of new Set(toolsets.flatMap(({ tools }) => tools))) {
    const offeredBy = toolsets.filter(({ tools }) => tools.includes(tool)).map(({ name }) => name);
    const registered = { ...tool, toolsets: offeredBy };
    for (const named of [registered, ...aliasesOf(registered)]) {
      if (byName.has(named.name)) throw new Error(`Two tools are named ${named.name}.`);
      byName.set(named.name, named);
    }
  }
  return byName;
}

/** The toolsets of a hub: which tools there are, and which of them a caller has. */
export function createRegistry(toolsets: readonly Toolset[]) {
  const byName = toolsByName(toolsets);
  const tools = [...byName.values()];
  const names = toolsets.map(({ name }) => name);
  const defaults = toolsets.filter(({ grantedByDefault }) => grantedByDefault).map(({ name }) => name);

  function grantedTo({ toolsets: granted }: Pick<Caller, 'toolsets'>): readonly string[] {
    if (granted === 'all') return names;
    return granted === 'default' ? defaults : granted;
  }

  const withCapability = (capability: Capability) =>
    toolsets.filter(({ capabilities }) => capabilities?.includes(capability)).map(({ name }) => name);

  const can = (caller: Caller, capability: Capability) =>
    withCapability(capability).some((name) => grantedTo(caller).includes(name));

  /** The tools of `wanted` that the caller may call. */
  function listFor(caller: Caller, wanted: readonly string[] = names): RegisteredTool[] {
    const offered = grantedTo(caller).filter((name) => wanted.includes(name));
    const role = caller.readOnly ? 'viewer' : caller.account.role;
    return tools.filter(
      (tool) => !tool.aliasOf && hasRole(role, leastRole(tool)) && tool.toolsets.some((name) => offered.includes(name)),
    );
  }

  function requireKnown(given: readonly string[] = []): void {
    const unknown = given.find((name) => !names.includes(name));
    if (unknown === undefined) return;
    throw new WheelhouseError('invalid_argument', `There is no toolset ${JSON.stringify(shorten(unknown, 100))}.`, {
      next: `The toolsets are ${names.join(', ')}.`,
    });
  }

  const find = (name: string) => byName.get(withoutDots(name));

  return {
    toolsets,
    /** In the order in which clients see them, aliases included. */
    tools,
    grantedTo,
    withCapability,
    can,
    listFor,
    requireKnown,
    find,

    /** Reads a list such as `core,unified`. */
    parseToolsets(text: string): string[] {
      const given = text.toLowerCase().match(/[^\s,]+/g) ?? [];
      requireKnown(given);
      return given;
    },

    get(name: string, caller: Caller): RegisteredTool {
      const tool = find(name);
      if (tool) return tool;
      const listed = listFor(caller).map((candidate) => candidate.name);
      const meant = nearest(withoutDots(name), listed);
      throw new WheelhouseError('not_found', `There is no tool ${JSON.stringify(shorten(name, 100))}.`, {
        next: LEFT_OUT.get(name) ?? `${meant ? `Did you mean ${meant}? ` : ''}List the tools to see them all.`,
      });
    },

    requireCapability(caller: Caller, capability: Capability, what: string): void {
      if (can(caller, capability)) return;
      const anyOf = withCapability(capability);
      const message = `${what} needs a token with one of these toolsets: ${anyOf.join(', ')}.`;
      throw new WheelhouseError('permission_denied', message, {
        next: `Ask for one: wheelhouse token create --user ${caller.account.name} --tools ${anyOf[0]}`,
        details: { toolset: anyOf[0] },
      });
    },
  };
}
