import { buffer } from 'node:stream/consumers';
import { WheelhouseError } from '../../base/errors.ts';
import { shorten } from '../../base/text.ts';
import { formatSize } from '../../protocol/file-name.ts';
import type { Routine } from '../../protocol/routine.ts';
import { planRows } from '../../routines/plan-rows.ts';
import { badRows, MAX_ROWS_BYTES } from '../../routines/rows-file.ts';
import { fillStep, type Values } from '../../routines/values.ts';
import { trustedBrowser } from '../files/save-file.ts';
import { textOf } from '../files/text-encoding.ts';
import type { ToolResult } from '../tool.ts';
import { type RunContext, runReply, untilRest } from './run-reply.ts';

interface Wanted {
  params: Values;
  rows?: string;
  /** The bytes of `rows`, if it is not a stored file. */
  base64?: string;
  encoding?: string;
  wait?: boolean;
}

/** What an `.xlsx`, `.ods` or `.xls` file begins with. */
const WORKBOOK = /^(504b0304|d0cf11e0)/;

/** A stored file that is read whole. */
export async function readStored(nameOrId: string, maxBytes: number, context: RunContext) {
  const { files } = context.services;
  const file = await files.find((await trustedBrowser(context)).id, nameOrId);
  if (file.size <= maxBytes) return { name: file.name, bytes: await buffer(await files.open(file)) };
  throw new WheelhouseError('resource_exhausted', `${JSON.stringify(file.name)} is over ${formatSize(maxBytes)}.`, {
    next: 'Split the file.',
  });
}

async function rowsFile(rows: string, { base64, encoding }: Wanted, context: RunContext) {
  const { name, bytes } =
    base64 === undefined
      ? await readStored(rows, MAX_ROWS_BYTES, context)
      : { name: rows, bytes: Buffer.from(base64, 'base64') };
  if (!WORKBOOK.test(bytes.subarray(0, 4).toString('hex'))) return { name, text: textOf(name, bytes, encoding) };
  throw new WheelhouseError(
    'invalid_argument',
    `${JSON.stringify(name)} is a workbook or an archive, not CSV or JSON.`,
    {
      next: 'Save the sheet as "CSV UTF-8".',
    },
  );
}

/** Part of checking the rows whole. A routine that makes files of its own may upload those. */
async function requireUploads({ steps }: Routine, rows: Values[], browserId: string, { services }: RunContext) {
  const makesFiles = steps.findIndex(
    ({ action, options, result }) => action === 'download' || options?.filename || result.downloads,
  );
  const uploads = steps
    .slice(0, makesFiles < 0 ? undefined : makesFiles)
    .filter(({ action }) => action === 'upload' || action === 'drop');
  const names = new Set(uploads.flatMap((step) => rows.flatMap((values) => fillStep(step, values).value ?? [])));
  for (const name of names) {
    await services.files.find(browserId, name).catch((error) => {
      if (!(error instanceof WheelhouseError) || error.code !== 'not_found') throw error;
      throw badRows(
        [`the browser has no file ${JSON.stringify(shorten(name, 200))} to upload`],
        'Add it to its files first.',
      );
    });
  }
}

export async function startRun(routine: Routine, wanted: Wanted, context: RunContext): Promise<ToolResult> {
  const { params, rows, wait = true } = wanted;
  const { id: browserId } = await context.browser();
  const file = rows === undefined ? undefined : await rowsFile(rows, wanted, context);
  const planned = planRows(routine, { params, file, mayNameSecrets: context.mayCall('browser_type') });
  await requireUploads(routine, planned, browserId, context);
  context.leaveBrowser();
  const run = await context.services.routines.runs.start(context.caller, {
    routine,
    browserId,
    rows: planned,
    rowsFile: file?.name,
  });
  context.note({ run_id: run.id });
  const defaulted = file ? [] : Object.keys(routine.params).filter((name) => !Object.hasOwn(params, name));
  const notes = defaulted.length > 0 ? [`It used the saved value of ${defaulted.join(', ')}.`] : [];
  return runReply(wait ? await untilRest(run, context) : run, context, notes);
}
