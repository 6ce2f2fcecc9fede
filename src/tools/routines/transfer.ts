// A routine to and from a file in the browser's store.
import { WheelhouseError } from '../../base/errors.ts';
import type { Routine } from '../../protocol/routine.ts';
import { exportTest } from '../../routines/playwright/export.ts';
import { fromYaml, MAX_YAML_BYTES, toYaml } from '../../routines/routine-yaml.ts';
import { saveFile } from '../files/save-file.ts';
import { textOf } from '../files/text-encoding.ts';
import type { ToolResult } from '../tool.ts';
import type { RunContext } from './run-reply.ts';
import { paramsOf } from './save.ts';
import { readStored } from './start-run.ts';

async function contentFor(routine: Routine, filename: string, context: RunContext): Promise<string> {
  if (/\.ya?ml$/i.test(filename)) return toYaml(routine);
  if (/\.ts$/i.test(filename))
    return exportTest(routine, (await context.browser()).id, context.caller, context.services.files);
  throw new WheelhouseError('invalid_argument', 'A routine cannot be exported under that name.', {
    next: 'End `filename` in .yaml for the routine itself, or in .spec.ts for a Playwright test.',
  });
}

export async function exportRoutine(routine: Routine, filename: string, context: RunContext): Promise<ToolResult> {
  const { file, line } = await saveFile(context, filename, await contentFor(routine, filename, context));
  return { text: line, data: { file } };
}

export async function importRoutine(
  filename: string,
  name: string | undefined,
  context: RunContext,
): Promise<ToolResult> {
  const file = await readStored(filename, MAX_YAML_BYTES, context);
  if (/\.[jt]s$/i.test(file.name)) {
    throw new WheelhouseError('invalid_argument', 'A test cannot be imported.', {
      next: "Give the routine's .yaml file.",
    });
  }
  const routine = fromYaml(textOf(file.name, file.bytes), name);
  const { revision } = await context.services.routines.saved.put(context.caller, routine);
  const text = `Imported ${routine.name}${revision > 1 ? ', in place of the earlier one' : ''}. It ${paramsOf(routine)}.`;
  return { text, data: { routine, revision } };
}
