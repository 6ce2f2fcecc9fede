// Tools that differ from account to account, and so are looked up for each caller and not held by the registry.
import type { Caller } from '../accounts/caller.ts';
import type { PolicyRule } from '../config/sections/policy.ts';
import { hasRole } from '../protocol/access.ts';
import type { Registry } from './registry.ts';
import type { Services } from './services.ts';
import { leastRole, type RegisteredTool } from './tool.ts';

/** The tool of that name, whether it is the hub's or the account's. Throws `not_found`. */
export async function findTool(
  name: string,
  caller: Caller,
  registry: Registry,
  services: Services,
): Promise<RegisteredTool> {
  const toolset = registry.toolsets.find(({ accountTools }) => accountTools && name.startsWith(accountTools.prefix));
  const tool = await toolset?.accountTools?.find(services, caller.account.id, name);
  return tool && toolset ? { ...tool, toolsets: [toolset.name] } : registry.get(name, caller);
}

/** The tools of `wanted` that the caller may call: the hub's, and then its account's. */
export async function listTools(
  caller: Caller,
  wanted: readonly string[] | undefined,
  registry: Registry,
  services: Services,
) {
  const tools = registry.listFor(caller, wanted);
  const role = caller.readOnly ? 'viewer' : caller.account.role;
  for (const { name, accountTools } of registry.toolsets) {
    if (!accountTools || !registry.grantedTo(caller).includes(name) || wanted?.includes(name) === false) continue;
    const own = await accountTools.list(services, caller.account.id);
    tools.push(...own.filter((tool) => hasRole(role, leastRole(tool))).map((tool) => ({ ...tool, toolsets: [name] })));
  }
  return tools;
}

/** Stand-ins for the accounts' tools that the policy names, which may be saved only later. */
export function accountToolsIn(policy: readonly PolicyRule[], registry: Registry) {
  const named = policy.flatMap(({ tool = [] }) => tool);
  return registry.toolsets.flatMap(({ name: toolset, accountTools }) => {
    const names = accountTools
      ? [accountTools.prefix, ...named.filter((name) => name.startsWith(accountTools.prefix))]
      : [];
    return names.map((name) => ({ name, toolsets: [toolset] }));
  });
}
