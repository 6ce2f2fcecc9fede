import { z } from 'zod';
import { WheelhouseError } from '../base/errors.ts';
import { showsWords } from '../base/wording.ts';

const words = z.string().max(500);

/** One `<iframe>` on the way to an element. */
export const frameLocatorSchema = z
  .strictObject({
    title: words,
    name: words,
    id: words,
    testId: words,
    testIdAttribute: words,
    /** The path of its address. */
    src: words,
  })
  .partial();
export type FrameLocator = z.infer<typeof frameLocatorSchema>;

const contextSchema = z.enum(['section', 'column', 'after', 'before']);
export type LocatorContext = z.infer<typeof contextSchema>;

/** An element as a person would describe it, so that it can be found again in a later version of its page. */
export const locatorSchema = z.strictObject({
  /** An ARIA role; `clickable` or `generic` for an element that has none. */
  role: words,
  /** The accessible name, or the text of an element that has none. Absent for one whose text is what is read. */
  name: words.optional(),
  /** If true, `name` is data, such as a parameter's value, so a similar name is another element. */
  exact: z.boolean().optional(),
  /** If true, the name of another element of its role contains this name, as "Save as" does "Save". */
  partOfOthers: z.boolean().optional(),
  /** For an exported test: where `name` is from, if it is neither an ARIA name nor a text that occurs once. */
  namedBy: z.enum(['content', 'label', 'title', 'alt']).optional(),
  /** For an exported test: if true, it is a checkbox or radio button that is drawn by other elements. */
  covered: z.boolean().optional(),
  /** The text of a field's `<label>`, where that is not its name. */
  label: words.optional(),
  placeholder: words.optional(),
  /** `data-testid`, or one of its other spellings. */
  testId: words.optional(),
  /** The attribute that holds `testId`, where that is not `data-testid`. */
  testIdAttribute: words.optional(),
  /** A form control's `name` attribute. Like `testId`, `id` and `href`, it is kept only if no other element has it. */
  field: words.optional(),
  id: words.optional(),
  href: words.optional(),
  tag: words.optional(),
  /** Given where a twin differs in this: whether it shows a picture and no text. */
  icon: z.boolean().optional(),
  /** If true, it is not drawn, as a file input often is not. */
  hidden: z.boolean().optional(),
  /** The texts that pick its row, list item or card. The row must show each of them. */
  row: z.array(words).max(12).optional(),
  /** If true, each of `row` may be only some words of a text. */
  rowContains: z.boolean().optional(),
  rowRole: words.optional(),
  /** The row's other texts. Finding ignores them; `forParameters` may pick the row by one of them. */
  restOfRow: z.array(words).max(12).optional(),
  /** The header of its table column. */
  column: words.optional(),
  /** The name of the dialog, fieldset or region around it, or else the heading above it. Empty if it had none. */
  section: words.optional(),
  /** That container's role, or `heading`. */
  sectionRole: words.optional(),
  inDialog: z.boolean().optional(),
  /** Its neighbours: it comes after this text, and before that one. */
  after: words.optional(),
  before: words.optional(),
  /** If true, the page had others of the same role and name, so that those are not enough. */
  repeated: z.boolean().optional(),
  /** What told it from those others, besides its row. */
  mustMatch: z.array(contextSchema).optional(),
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

/** The row's text that is the value, or a number with the word before it. "Order 1042 of 3 May" will have another date. */
function wholeTextFor(value: string, texts: string[]): string | undefined {
  const isValue = (text: string) => text.toLowerCase() === value.trim().toLowerCase();
  if (texts.some(isValue)) return value;
  return /\d/.test(value) ? texts.find((text) => isValue(text.replace(/^\p{L}*[ #:.-]*/u, ''))) : undefined;
}

/**
 * Prepares a locator for saving, given the values that are about to become parameters. Where one of them names the
 * element or its row, whatever else describes this run's record is dropped, since the next record will differ in it.
 */
export function forParameters(locator: Locator, values: readonly string[]): Locator {
  const holdsValue = (text = '') => values.some((value) => showsWords(text, value));
  const { restOfRow = [], ...saved } = locator;
  const texts = [...(saved.row ?? []), ...restOfRow];
  // A quantity that is typed may be in the row by chance, and must not take the place of what picks it.
  const isQuantity = (value: string) => /^\s*\d{1,2}\s*$/.test(value);
  const inName = holdsValue(saved.name);
  // So may the answer to another question be among the options of this one.
  const isOption = inName && saved.rowRole?.endsWith('group');
  const searched = (value: string) => (isOption || isQuantity(value) ? (saved.row ?? []) : texts).join(' ');
  const row = values.filter((value) => showsWords(searched(value), value));
  if (!inName && row.length === 0) return saved;

  const {
    row: _,
    href,
    id,
    testId,
    field,
    after,
    before,
    section,
    sectionRole,
    mustMatch = [],
    repeated,
    ...lasting
  } = saved;
  // An identifier that no twin shares belongs to this record, as `delete-kettle` or `quantity[7]` does.
  const isLasting = (name?: string) => name && !(holdsValue(name) || inName || repeated || /\d/.test(name));
  // In a test id a number can be the parameter, but a word is spelt in a way of its own.
  const namesNumber = values.some((value) => /^\d+$/.test(value) && showsWords(testId ?? '', value));
  // Every question has a "Yes", so the answer alone does not pick it. A link's row is its record's.
  const keepsRow = row.length === 0 && repeated && saved.row && saved.role !== 'link';
  const keeps = (part: LocatorContext) => mustMatch.includes(part) || holdsValue(saved[part]);
  const picking = [...new Set(row.map((value) => wholeTextFor(value, texts) ?? value))];
  const isPartial = row.some((value) => wholeTextFor(value, texts) === undefined);
  return {
    ...lasting,
    ...(inName && { exact: true }),
    ...((namesNumber || isLasting(testId)) && { testId }),
    ...(isLasting(field) && { field }),
    ...(row.length > 0 && { row: picking, ...(isPartial && { rowContains: true }) }),
    ...(keepsRow && { row: saved.row, repeated }),
    ...((keeps('section') || saved.inDialog) && { section, sectionRole }),
    ...(mustMatch.includes('after') && { after }),
    ...(mustMatch.includes('before') && { before }),
    ...(repeated && (row.length > 0 || mustMatch.length > 0) && { repeated }),
    ...(mustMatch.length > 0 && { mustMatch }),
  };
}

/** In the `details` of a `not_found` error, when a locator fits no element clearly. Nothing was done. */
export const locatorRefusalSchema = z.object({
  error: z.enum(['ElementNotFound', 'AmbiguousLocator']),
  sought: locatorSchema,
  /** The nearest elements, best first. */
  candidates: z.array(z.object({ ref: z.string(), description: z.string() })),
});
export type LocatorRefusal = z.infer<typeof locatorRefusalSchema>;
