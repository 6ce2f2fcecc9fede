import { buffer } from 'node:stream/consumers';
import { z } from 'zod';
import { counted } from '../../base/counted.ts';
import { WheelhouseError } from '../../base/errors.ts';
import { describeImport, exportStorageState, importStorageState } from '../../protocol/commands/storage.ts';
import { formatSize } from '../../protocol/file-name.ts';
import { MAX_LINK_LINE_BYTES } from '../../protocol/worker-link.ts';
import { FILE_SERVICES, saveFile, timestampedName, trustedBrowser } from '../files/save-file.ts';
import { TAB_ARGUMENTS } from '../page-arguments.ts';
import { defineTool } from '../tool.ts';
import { parseStorageState } from './state-file.ts';

/** The state travels to the worker as one message. */
const MAX_STATE_BYTES = MAX_LINK_LINE_BYTES * 0.75;

const contents = ({ cookies, origins }: { cookies: number; origins: number }) =>
  `${counted(cookies, 'cookie')} and the storage of ${counted(origins, 'origin')}`;

export const stateTools = [
  defineTool({
    name: 'browser_storage_state',
    description:
      "Save every site's cookies, localStorage and IndexedDB in the browser's files, in Playwright's storage-state " +
      'format. Whoever has the file has the logins.',
    input: { filename: z.string().min(1).optional(), ...TAB_ARGUMENTS },
    access: { effect: 'read', services: FILE_SERVICES },
    policy: { checks: 'target', intent: () => ({ sentence: "Export every site's cookies and storage" }) },
    audit: { arguments: ['filename'] },
    async run({ filename = timestampedName('storage-state', 'json') }, context) {
      await trustedBrowser(context);
      const state = await context.send(exportStorageState, {});
      const { line } = await saveFile(context, filename, state);
      return { text: [`Exported ${contents(state)}.`, state.caveat, line].filter(Boolean).join(' ') };
    },
  }),

  defineTool({
    name: 'browser_set_storage_state',
    description:
      'Import cookies and storage from a storage-state file, a JSON cookie export or a cookies.txt. Only the sites in ' +
      'the file are replaced. Reload the page afterwards.',
    input: {
      filename: z.string().min(1).describe("A name among this browser's files, or the id of a file of any of yours"),
      replace: z.boolean().optional().describe('First clear every site'),
      encoding: z.string().optional().describe('If the file is not UTF-8, such as windows-1252'),
      ...TAB_ARGUMENTS,
    },
    access: { effect: 'destroy', services: FILE_SERVICES },
    policy: { checks: 'target', intent: ({ replace }) => ({ sentence: describeImport(replace) }) },
    audit: { arguments: ['filename', 'replace'] },
    async run({ filename, replace, encoding }, context) {
      const { files } = context.services;
      const { id } = await trustedBrowser(context);
      const file = (await files.reachable(context.caller, filename)) ?? (await files.find(id, filename));
      if (file.size > MAX_STATE_BYTES) {
        throw new WheelhouseError(
          'resource_exhausted',
          `A storage state may be at most ${formatSize(MAX_STATE_BYTES)}.`,
          {
            next: 'Take the origins or the `indexedDB` entries that the login does not need out of the file.',
          },
        );
      }
      context.bindFiles([file]);
      const state = parseStorageState(file.name, await buffer(await files.open(file)), encoding);
      const imported = await context.send(importStorageState, { ...state, replace });
      const others = replace ? 'Every other site was cleared.' : 'Other sites keep theirs.';
      const lines = [
        `Imported ${contents(imported)}.`,
        imported.caveat,
        others,
        'Reload open pages to see the change.',
      ];
      return { text: lines.filter(Boolean).join(' ') };
    },
  }),
];
