import { z } from 'zod';
import { WheelhouseError } from '../../base/errors.ts';
import { PERMISSIONS, setPermissions } from '../../protocol/commands/emulation.ts';
import { TAB_ARGUMENTS } from '../page-arguments.ts';
import { defineTool } from '../tool.ts';

export const originArgument = z.string().min(1).max(2000).optional().describe("By default, the current page's");

export const permissions = defineTool({
  name: 'browser_permissions',
  description: 'Grant or deny permissions to one origin, with no prompt. Holds in every tab, also after a sleep.',
  input: {
    permissions: z.array(z.enum(PERMISSIONS)).min(1).max(50).optional().describe('With "default", all if left out'),
    state: z.enum(['granted', 'denied', 'default']).default('granted'),
    origin: originArgument,
    ...TAB_ARGUMENTS,
  },
  access: { effect: 'act' },
  policy: { checks: 'target', intent: () => ({ sentence: "Change a site's permissions" }) },
  audit: { arguments: ['permissions', 'state'] },
  async run({ permissions: names, state, origin: given }, { send }) {
    if (!names && state !== 'default') {
      throw new WheelhouseError('invalid_argument', 'No permission is named.', {
        next: 'Give `permissions`, such as ["notifications"].',
      });
    }
    const { origin, permissions } = await send(setPermissions, { origin: given, names, state });
    const listed = permissions.map((each) => `${each.name} ${each.state}`).join(', ');
    return { text: `${origin} has ${listed || 'the default permissions'}.`, data: { origin, permissions } };
  },
});
