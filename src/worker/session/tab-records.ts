import { z } from 'zod';
import type { WorkerHost } from '../call.ts';
import { profileFile } from './profile-file.ts';
import type { Tab } from './tab.ts';
import { CLOSE_SAVE_DELAY_MS, type Tabs } from './tabs.ts';

/** Something that is kept for each tab, by its id, so that it outlasts the tab's page and the worker. */
export interface TabRecords<Value> {
  get(tab: Tab): Value | undefined;
  set(tab: Tab, value: Value | undefined): void;
}

export function createTabRecords<Value>(
  host: WorkerHost,
  tabs: Tabs,
  name: string,
  schema: z.ZodType<Value>,
): TabRecords<Value> {
  const file = profileFile(host, name, z.record(z.string(), schema));
  const records = new Map(Object.entries(file.read() ?? {}));

  function write(): void {
    const open = tabs.list();
    // Every tab closes when Chromium ends, and then the records are needed most.
    if (open.length === 0 || open.some(({ page }) => !page.context().browser()?.isConnected())) return;
    for (const id of records.keys()) if (!tabs.find(id)) records.delete(id);
    file.write(Object.fromEntries([...records].filter(([id]) => !tabs.find(id)?.isolatedContext)));
  }

  tabs.onClosed((tab) => {
    if (records.has(tab.id)) setTimeout(write, CLOSE_SAVE_DELAY_MS).unref();
  });

  return {
    get: (tab) => records.get(tab.id),
    set(tab, value) {
      if (JSON.stringify(value) === JSON.stringify(records.get(tab.id))) return;
      if (value === undefined) records.delete(tab.id);
      else records.set(tab.id, value);
      write();
    },
  };
}
