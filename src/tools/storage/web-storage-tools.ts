import { z } from 'zod';
import { counted } from '../../base/counted.ts';
import { WheelhouseError } from '../../base/errors.ts';
import { shorten } from '../../base/text.ts';
import { fence } from '../../base/untrusted.ts';
import { useWebStorage } from '../../protocol/commands/storage.ts';
import { defineBrowserTool } from '../browser-tool.ts';
import { trustedBrowser } from '../files/saving.ts';
import type { Tool, ToolContext } from '../tool.ts';

type Params = z.input<typeof useWebStorage.params>;

const key = z.string();

export function webStorageTools(area: Params['area']): Tool[] {
  const prefix = `browser_${area.toLowerCase()}`;
  const common = { toolsets: ['storage'], journalled: ['key'] } as const;

  async function use(context: ToolContext, action: Params['action'], item: { key?: string; value?: string } = {}) {
    await trustedBrowser(context);
    const result = await context.send(useWebStorage, { area, action, key: item.key, value: item.value });
    if (item.key === undefined || action === 'set' || result.items.length > 0) return result;
    const given = JSON.stringify(shorten(item.key, 100));
    throw new WheelhouseError('not_found', `The ${area} of ${result.origin} has no key ${given}.`, {
      next: `${prefix}_list shows the keys.`,
    });
  }

  return [
    defineBrowserTool({
      ...common,
      name: `${prefix}_list`,
      description: `The keys and values in the page's ${area}. Long values are cut.`,
      input: {},
      effect: 'read',
      intent: () => ({ sentence: `Read ${area}` }),
      async run(_, context) {
        const { origin, items } = await use(context, 'list');
        if (items.length === 0) return { text: `The ${area} of ${origin} is empty.` };
        const lines = items.map(({ name, value, length }) => {
          return `${shorten(name, 200)}=${value}${value.endsWith('…') ? ` (${length} characters)` : ''}`;
        });
        return { text: `${counted(items.length, 'item')} in the ${area} of ${origin}:\n${fence(lines.join('\n'))}` };
      },
    }),
    defineBrowserTool({
      ...common,
      name: `${prefix}_get`,
      description: `One value from the page's ${area}.`,
      input: { key },
      effect: 'read',
      intent: () => ({ sentence: `Read ${area}` }),
      run: async (args, context) => ({ text: fence((await use(context, 'get', args)).items[0]?.value ?? '') }),
    }),
    defineBrowserTool({
      ...common,
      name: `${prefix}_set`,
      description: `Set one value in the page's ${area}.`,
      input: { key, value: z.string() },
      effect: 'act',
      intent: () => ({ sentence: `Set an item in ${area}` }),
      async run(args, context) {
        const { origin, items } = await use(context, 'set', args);
        if (items[0]?.length === args.value.length) return { text: `Set it in the ${area} of ${origin}.` };
        throw new WheelhouseError('resource_exhausted', `The ${area} of ${origin} did not take the value.`, {
          next: 'It holds about 5 million characters in all. Delete an item, or set a shorter value.',
        });
      },
    }),
    defineBrowserTool({
      ...common,
      name: `${prefix}_delete`,
      description: `Delete one key from the page's ${area}.`,
      input: { key },
      effect: 'destroy',
      intent: () => ({ sentence: `Delete an item in ${area}` }),
      async run(args, context) {
        return { text: `Deleted it from the ${area} of ${(await use(context, 'delete', args)).origin}.` };
      },
    }),
    defineBrowserTool({
      ...common,
      name: `${prefix}_clear`,
      description: `Empty the page's ${area}.`,
      input: {},
      effect: 'destroy',
      intent: () => ({ sentence: `Clear ${area}` }),
      async run(_, context) {
        const { origin, items } = await use(context, 'clear');
        return { text: `Deleted ${counted(items.length, 'item')} from the ${area} of ${origin}.` };
      },
    }),
  ];
}
