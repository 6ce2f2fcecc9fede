import { requireRole } from '../../accounts/caller.ts';
import type { Browser } from '../../browsers/browser.ts';
import { requireTrusted } from '../../browsers/files/trust.ts';
import type { FileView, SavedFile } from '../../protocol/api/files.ts';
import { type Staged, savePage, type Upload } from '../../protocol/commands/files.ts';
import { describeFile } from '../../protocol/file-name.ts';
import type { ToolContext } from '../tool.ts';

export const FILE_SERVICES = ['files', 'browsers'] as const;
export type FileContext = ToolContext<(typeof FILE_SERVICES)[number]>;

/** The call's browser, if the caller may have its files and logins. */
export async function trustedBrowser(context: ToolContext<'browsers'>): Promise<Browser> {
  return requireTrusted(context.services.browsers, context.caller, await context.browser());
}

/** Saving a result under a name changes the browser's files, which a read-only token may not do. */
export function requireMaySave({ caller }: Pick<ToolContext, 'caller'>): void {
  if (caller.readOnly) requireRole(caller, 'operator', 'Saving a file');
}

/** A name for a file that its caller did not name: `page-2026-03-01T09-30-00-123Z.png`. */
export function timestampedName(stem: string, extension: string): string {
  return `${stem}-${new Date().toISOString().replace(/[:.]/g, '-')}.${extension}`;
}

/** The end of a sentence about a new file, and what became of the one that had its name. */
export function describeSaved(file: SavedFile): string {
  const renamed =
    file.earlier_renamed_to && ` The earlier file of that name is now ${JSON.stringify(file.earlier_renamed_to)}.`;
  return `${describeFile(file)}.${renamed ?? ''}`;
}

/** Saves text, bytes or what the worker has staged in the browser's file store. `line` is for the reply. */
export async function saveFile(
  context: FileContext,
  filename: string,
  content: string | Uint8Array | Staged,
): Promise<{ file: FileView; line: string }> {
  requireMaySave(context);
  const { files } = context.services;
  const { id: browserId } = await trustedBrowser(context);
  const bytes = typeof content === 'string' ? Buffer.from(content) : content;
  const file =
    bytes instanceof Uint8Array
      ? await files.save({ browserId, name: filename, source: 'saved', bytes })
      : await files.saveStaged(bytes, { browserId, name: filename }, context.signal);
  context.note({ file_id: file.id, file_name: file.name });
  return { file, line: `Saved ${describeSaved(file)} Read or fetch it with browser_files.` };
}

/** Copies stored files, given by name or id, into the sandbox. There, `uploadPath` says where each lies. */
export async function stageUploads(context: FileContext, namesOrIds: readonly string[]): Promise<Upload[]> {
  const { id } = await trustedBrowser(context);
  const { files } = context.services;
  const found = await Promise.all(namesOrIds.map((nameOrId) => files.find(id, nameOrId)));
  context.bindFiles(found);
  return files.stage(id, found, context.signal);
}

/** The text of each page of a stored PDF or, without `nameOrId`, of the one that the tab shows, which is stored too. */
export async function pdfText(context: FileContext, nameOrId?: string): Promise<{ file: FileView; pages: string[] }> {
  const { files } = context.services;
  const { id } = await trustedBrowser(context);
  const file =
    nameOrId === undefined ? await saveShownPage(context, { onlyPdf: true }) : await files.find(id, nameOrId);
  return { file, pages: await files.pdfPages(file, context.signal) };
}

/** Stores what the tab shows: the original bytes of a PDF (one in a frame too), an image or a text file, or else the page's HTML. */
export async function saveShownPage(
  context: FileContext,
  { onlyPdf = false, filename }: { onlyPdf?: boolean; filename?: string },
): Promise<SavedFile> {
  const { id: browserId } = await trustedBrowser(context);
  if (!onlyPdf) requireMaySave(context);
  const wanted = onlyPdf ? 'pdf' : /\.html?$/i.test(filename ?? '') ? 'page' : 'any';
  const { name, ...staged } = await context.send(savePage, { wanted });
  const as = { browserId, name: filename ?? name, namedByPage: filename === undefined };
  const file = await context.services.files.saveStaged(staged, as, context.signal);
  context.note({ file_id: file.id, file_name: file.name });
  return file;
}
