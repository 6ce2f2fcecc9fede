import { type Caller, requireRole } from '../../accounts/caller.ts';
import { WheelhouseError } from '../../base/errors.ts';
import type { Effect } from '../../protocol/call-details.ts';
import type { Registry } from '../registry.ts';
import { leastRole, type RegisteredTool } from '../tool.ts';

/** Stage 2: may this caller use this tool at all, and for a call with this effect? */
export function authorize(registry: Registry, tool: RegisteredTool, caller: Caller, effect: Effect): void {
  const granted = registry.grantedTo(caller);
  // Whatever can be held for a person must be able to wait for one.
  if (!tool.access.allowedDuringTakeover && !tool.toolsets.some((name) => granted.includes(name))) {
    const [toolset] = tool.toolsets;
    throw new WheelhouseError('permission_denied', `This token may not use ${tool.name}, of the ${toolset} toolset.`, {
      next: `Ask for a token that has it: wheelhouse token create --user ${caller.account.name} --tools ${toolset}`,
      details: { toolset },
    });
  }
  requireRole(caller, leastRole(tool), tool.name);
  if (effect !== 'read') requireRole(caller, 'operator', `This use of ${tool.name}`);
}
