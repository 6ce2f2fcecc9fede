import { Document, isMap, isPair, isScalar, parseDocument, visit } from 'yaml';
import { messageOf, WheelhouseError } from '../base/errors.ts';
import { shorten } from '../base/text.ts';
import type { Routine } from '../protocol/routine.ts';
import { checkRoutine } from './check-routine.ts';

export const MAX_YAML_BYTES = 2_000_000;

const ONE_LINE = ['locator', 'options', 'result'];
/** Keys that hold text, although a person may write `value: 007` or `name: 1042`. */
const TEXT_KEYS = ['value', 'default', 'name', 'row', 'label', 'testId'];

export function toYaml({ version, name, description, params, steps }: Routine): string {
  const document = new Document(
    {
      version,
      name,
      description,
      ...(Object.keys(params).length > 0 && { params }),
      steps: steps.map(({ result, ...step }) => (Object.keys(result).length > 0 ? { ...step, result } : step)),
    },
    { aliasDuplicateObjects: false },
  );
  visit(document, {
    Pair(_, { key, value }) {
      if (isScalar(key) && ONE_LINE.includes(String(key.value)) && isMap(value)) value.flow = true;
    },
  });
  return document.toString({ lineWidth: 0 });
}

function parseYaml(text: string): unknown {
  try {
    const document = parseDocument(text, { logLevel: 'silent' });
    if (document.errors[0]) throw document.errors[0];
    visit(document, {
      Pair(_, { key, value }) {
        if (!isMap(value) || !value.flow || !isMap(value.items[0]?.key)) return;
        throw new Error(`put the {{parameter}} after "${key}" in quotes`);
      },
      Scalar(place, scalar, path) {
        const key = place === 'key' ? undefined : path.findLast(isPair)?.key;
        const isText = isScalar(key) && TEXT_KEYS.includes(String(key.value));
        if (isText && scalar.value !== null && typeof scalar.value !== 'string') scalar.value = scalar.source;
      },
    });
    return document.toJS();
  } catch (error) {
    // The lines after the first quote the file.
    const [reason = ''] = messageOf(error).split('\n');
    throw new WheelhouseError(
      'invalid_argument',
      `That is not valid YAML: ${shorten(reason, 200).replace(/:$/, '')}.`,
      {
        next: 'Put that right, and try again.',
      },
    );
  }
}

/** `name`, if given, goes before the one in the file. */
export function fromYaml(text: string, name?: string): Routine {
  const written = parseYaml(text);
  return checkRoutine(name === undefined || typeof written !== 'object' ? written : { ...written, name });
}
