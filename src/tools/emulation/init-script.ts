import { z } from 'zod';
import { counted } from '../../base/counted.ts';
import { WheelhouseError } from '../../base/errors.ts';
import * as commands from '../../protocol/commands/emulation.ts';
import { TAB_ARGUMENTS } from '../page-arguments.ts';
import { defineTool } from '../tool.ts';
import { originArgument } from './permissions.ts';

const SENTENCES = { add: 'Add an init script', list: 'List the init scripts', remove: 'Remove init scripts' };

const SUSPENDED = {
  secret: 'a secret has been typed on that site',
  rules: 'the rules have changed, so add it again',
  takeover: 'a person has the wheel in private',
};

const describe = ({ id, origin, characters, suspended }: commands.InitScriptView) =>
  `${id}: ${origin}, ${counted(characters, 'character')}${suspended ? `; does not run: ${SUSPENDED[suspended]}` : ''}`;

export const initScript = defineTool({
  name: 'browser_init_script',
  description:
    "Run JavaScript before the page's own, in every page and frame of one origin, until it is removed. " +
    'No secret can be typed there meanwhile.',
  input: {
    action: z.enum(['add', 'list', 'remove']),
    script: z
      .string()
      .min(1)
      .max(commands.MAX_INIT_SCRIPT_CHARACTERS)
      .optional()
      .describe('Statements, or () => {...}'),
    origin: originArgument,
    id: z.number().int().optional().describe('The one to remove; all if left out'),
    ...TAB_ARGUMENTS,
  },
  access: { effect: 'act', effectOf: ({ action }) => (action === 'list' ? 'read' : 'act') },
  policy: { checks: 'target', intent: ({ action }) => ({ sentence: SENTENCES[action] }) },
  audit: { arguments: ['action', 'id'] },
  async run({ action, script, origin, id }, { send }) {
    if (action === 'list') {
      const scripts = await send(commands.listInitScripts, {});
      return { text: scripts.map(describe).join('\n') || 'There are no init scripts.', data: { scripts } };
    }
    if (action === 'remove') {
      if (script !== undefined || origin !== undefined) {
        throw new WheelhouseError('invalid_argument', 'A script is removed by its `id`.', {
          next: 'The action "list" shows the ids. With no id, all are removed.',
        });
      }
      const { removed } = await send(commands.removeInitScripts, { id });
      if (removed === 0 && id !== undefined) {
        throw new WheelhouseError('not_found', `There is no init script ${id}.`, {
          next: 'The action "list" shows them.',
        });
      }
      const reload = removed > 0 ? ' A page that is open keeps what ran in it until it is reloaded.' : '';
      return { text: `Removed ${counted(removed, 'init script')}.${reload}`, data: { removed } };
    }
    if (script === undefined) {
      throw new WheelhouseError('invalid_argument', 'The action "add" needs `script`.', {
        next: 'Give statements, such as window.flag = true;',
      });
    }
    const added = await send(commands.addInitScript, { source: script, origin });
    const text = added.suspended
      ? `Init script ${describe(added)}.`
      : `Init script ${added.id} runs on ${added.origin} from the next load on.`;
    return { text, data: added };
  },
});
