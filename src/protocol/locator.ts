import { z } from 'zod';
import { WheelhouseError } from '../base/errors.ts';

const words = z.string().max(500);

/** One `<iframe>` on the way to an element. */
export const frameLocatorSchema = z
  .strictObject({
    title: words,
    name: words,
    id: words,
    testId: words,
    /** The path of its address. */
    src: words,
  })
  .partial();
export type FrameLocator = z.infer<typeof frameLocatorSchema>;

/** An element as a person would describe it, so that it can be found again in a later version of its page. */
export const locatorSchema = z.strictObject({
  /** An ARIA role; `clickable` or `generic` for an element that has none. */
  role: words,
  /** The accessible name, or the text of an element that has none. */
  name: words.optional(),
  /** If true, `name` is data, such as a parameter's value, so a similar name is another element. */
  exact: z.boolean().optional(),
  /** The text of a field's `<label>`, where that is not its name. */
  label: words.optional(),
  placeholder: words.optional(),
  /** `data-testid`, or one of its other spellings. */
  testId: words.optional(),
  /** The attribute that holds `testId`, where that is not `data-testid`. */
  testIdAttribute: words.optional(),
  /** A form control's `name` attribute. */
  field: words.optional(),
  /** These three are kept only where the words above do not tell the element from others. */
  id: words.optional(),
  href: words.optional(),
  tag: words.optional(),
  /** The texts that pick its row, list item or card. The row must show each of them. */
  row: z.array(words).max(12).optional(),
  /** The row's other texts. Finding ignores them; `forParameters` may pick the row by one of them. */
  restOfRow: z.array(words).max(12).optional(),
  /** The header of its table column. */
  column: words.optional(),
  /** The name of the dialog, fieldset or region around it, or else the heading above it. */
  section: words.optional(),
  /** Its neighbours: it comes after this text, and before that one. */
  after: words.optional(),
  before: words.optional(),
  /** If true, the page had others of the same role and name, so its row, section or neighbours must match too. */
  repeated: z.boolean().optional(),
  /** From the page inwards. */
  frames: z.array(frameLocatorSchema).max(10).optional(),
  /** The tags of the shadow hosts around it, from the outside in. */
  shadow: z.array(words).max(10).optional(),
});
export type Locator = z.infer<typeof locatorSchema>;

const PREFIX = 'locator=';

/** A locator as the `target` of any page tool. */
export const toTarget = ({ restOfRow: _, ...locator }: Locator): string => PREFIX + JSON.stringify(locator);

/** The locator in a target that `toTarget` made. Any other target has none. */
export function locatorIn(target: unknown): Locator | undefined {
  if (typeof target !== 'string' || !target.startsWith(PREFIX)) return undefined;
  try {
    return locatorSchema.parse(JSON.parse(target.slice(PREFIX.length)));
  } catch {
    throw new WheelhouseError('invalid_argument', 'What follows `locator=` is no locator.', {
      next: 'Give JSON such as locator={"role":"button","name":"Save"}.',
    });
  }
}

/** Such as `button "Cancel" in the row of "Order 1042"`. */
export function describeLocator(locator: Locator): string {
  const { role, name, label, placeholder, testId, field, row, section, after, repeated } = locator;
  const quoted = (text: string) => JSON.stringify(text);
  const called = name || label || placeholder || testId || field;
  return [
    role === 'generic' || role === 'clickable' ? 'element' : role,
    called && quoted(called),
    row?.length && `in the row of ${row.map(quoted).join(', ')}`,
    !row?.length && repeated && section && `under ${quoted(section)}`,
    !called && after && `after ${quoted(after)}`,
  ]
    .filter(Boolean)
    .join(' ');
}

/**
 * Prepares a locator for saving, given the values that are about to become parameters. Where one of them names the
 * element or its row, whatever else describes this run's record is dropped, since the next record will differ in it.
 */
export function forParameters(locator: Locator, values: readonly string[]): Locator {
  const holdsValue = (text = '') => values.some((value) => showsWords(text, value));
  const { restOfRow = [], ...saved } = locator;
  const { row = [], href: _, id: __, after: ___, before: ____, testId, ...lasting } = saved;
  const inRow = [...row, ...restOfRow].filter(holdsValue);
  const inName = holdsValue(saved.name);
  if (!inName && inRow.length === 0) return saved;
  // Only the value itself: "Order 1042 of 3 May" will have another date.
  const picked = values.filter((value) => inRow.some((text) => showsWords(text, value)));
  const wholeCells = inRow.filter((text) => values.includes(text));
  return {
    ...lasting,
    ...(testId && (holdsValue(testId) || !(inName || /\d/.test(testId))) && { testId }),
    ...(inName && { exact: true }),
    ...(picked.length > 0 && { row: wholeCells.length > 0 ? [...new Set(wholeCells)] : picked }),
  };
}

/** Whether `text` holds `part` as whole words, so that "104" is not found in "1042". */
export function showsWords(text: string, part: string): boolean {
  const escaped = part.trim().replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');
  return escaped !== '' && new RegExp(`(?<![\\p{L}\\p{N}])${escaped}(?![\\p{L}\\p{N}])`, 'iu').test(text);
}

/** In the `details` of a `not_found` error, when a locator fits no element clearly. Nothing was done. */
export const locatorRefusalSchema = z.object({
  error: z.enum(['ElementNotFound', 'AmbiguousLocator']),
  sought: locatorSchema,
  /** The nearest elements, best first. */
  candidates: z.array(z.object({ ref: z.string(), description: z.string() })),
});
export type LocatorRefusal = z.infer<typeof locatorRefusalSchema>;
