import { z } from 'zod';
import { counted } from '../../base/counted.ts';
import { WheelhouseError } from '../../base/errors.ts';
import { shorten } from '../../base/text.ts';
import { fence } from '../../base/untrusted.ts';
import { useWebStorage } from '../../protocol/commands/storage.ts';
import { trustedBrowser } from '../files/save-file.ts';
import { TAB_ARGUMENTS } from '../page-arguments.ts';
import { defineTool, type Tool, type ToolContext } from '../tool.ts';

type Params = z.input<typeof useWebStorage.params>;

const key = z.string();

export function webStorageTools(area: Params['area']): Tool[] {
  const prefix = `browser_${area.toLowerCase()}`;

  async function use(
    context: ToolContext<'browsers'>,
    action: Params['action'],
    item: { key?: string; value?: string } = {},
  ) {
    await trustedBrowser(context);
    const result = await context.send(useWebStorage, { area, action, key: item.key, value: item.value });
    if (item.key === undefined || action === 'set' || result.items.length > 0) return result;
    const given = JSON.stringify(shorten(item.key, 100));
    throw new WheelhouseError('not_found', `The ${area} of ${result.origin} has no key ${given}.`, {
      next: `${prefix}_list shows the keys.`,
    });
  }

  return [
    defineTool({
      name: `${prefix}_list`,
      description: `The keys and values in the page's ${area}. Long values are cut.`,
      input: TAB_ARGUMENTS,
      access: { effect: 'read', services: ['browsers'] },
      policy: { checks: 'target', intent: () => ({ sentence: `Read ${area}` }) },
      audit: { arguments: ['key'] },
      async run(_, context) {
        const { origin, items } = await use(context, 'list');
        if (items.length === 0) return { text: `The ${area} of ${origin} is empty.` };
        const lines = items.map(({ name, value, length }) => {
          return `${shorten(name, 200)}=${value}${value.endsWith('…') ? ` (${length} characters)` : ''}`;
        });
        return { text: `${counted(items.length, 'item')} in the ${area} of ${origin}:\n${fence(lines.join('\n'))}` };
      },
    }),
    defineTool({
      name: `${prefix}_get`,
      description: `One value from the page's ${area}.`,
      input: { key, ...TAB_ARGUMENTS },
      access: { effect: 'read', services: ['browsers'] },
      policy: { checks: 'target', intent: () => ({ sentence: `Read ${area}` }) },
      audit: { arguments: ['key'] },
      run: async (args, context) => ({ text: fence((await use(context, 'get', args)).items[0]?.value ?? '') }),
    }),
    defineTool({
      name: `${prefix}_set`,
      description: `Set one value in the page's ${area}.`,
      input: { key, value: z.string(), ...TAB_ARGUMENTS },
      access: { effect: 'act', services: ['browsers'] },
      policy: { checks: 'target', intent: () => ({ sentence: `Set an item in ${area}` }) },
      audit: { arguments: ['key'] },
      async run(args, context) {
        const { origin, items } = await use(context, 'set', args);
        if (items[0]?.length === args.value.length) return { text: `Set it in the ${area} of ${origin}.` };
        throw new WheelhouseError('resource_exhausted', `The ${area} of ${origin} did not take the value.`, {
          next: 'It holds about 5 million characters in all. Delete an item, or set a shorter value.',
        });
      },
    }),
    defineTool({
      name: `${prefix}_delete`,
      description: `Delete one key from the page's ${area}.`,
      input: { key, ...TAB_ARGUMENTS },
      access: { effect: 'destroy', services: ['browsers'] },
      policy: { checks: 'target', intent: () => ({ sentence: `Delete an item in ${area}` }) },
      audit: { arguments: ['key'] },
      async run(args, context) {
        return { text: `Deleted it from the ${area} of ${(await use(context, 'delete', args)).origin}.` };
      },
    }),
    defineTool({
      name: `${prefix}_clear`,
      description: `Empty the page's ${area}.`,
      input: TAB_ARGUMENTS,
      access: { effect: 'destroy', services: ['browsers'] },
      policy: { checks: 'target', intent: () => ({ sentence: `Clear ${area}` }) },
      audit: { arguments: ['key'] },
      async run(_, context) {
        const { origin, items } = await use(context, 'clear');
        return { text: `Deleted ${counted(items.length, 'item')} from the ${area} of ${origin}.` };
      },
    }),
  ];
}
