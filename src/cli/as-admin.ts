import type { Caller } from '../accounts/caller.ts';
import type { Page, PageQuery } from '../protocol/api/endpoint.ts';
import type { CommonOptions } from './command.ts';
import type { withDataFolder } from './data-folder.ts';

type DataFolder = Parameters<Parameters<typeof withDataFolder>[1]>[0];

/** Works on the store with the data folder's authority. `by` is whom the journal names for it. */
export async function asAdmin<T>(
  options: CommonOptions,
  work: (folder: DataFolder, by: Caller) => Promise<T>,
): Promise<T> {
  const { withDataFolder } = await import('./data-folder.ts');
  return withDataFolder(options, async (folder) => work(folder, await folder.accounts.localCaller()));
}

export async function everyItem<Item>(list: (page: PageQuery) => Promise<Page<Item>>): Promise<Item[]> {
  const items: Item[] = [];
  for (let cursor: string | undefined | null; cursor !== null; ) {
    const page = await list({ limit: 500, cursor });
    items.push(...page.items);
    cursor = page.next_cursor;
  }
  return items;
}

export const timeOf = (ms: number): string => `${new Date(ms).toISOString().slice(0, 19)}Z`;
