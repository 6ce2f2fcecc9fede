// Writes a Locator as the Playwright code that a person would write for it.
import { WheelhouseError } from '../../base/errors.ts';
import type { FrameLocator, Locator } from '../locator.ts';
import { regExpText, stringLiteral } from './literals.ts';
import { ARIA_ROLES } from './roles.ts';

/** How a locator's texts are written. In an exported test they may hold parameters. */
export interface Spelling {
  text(text: string): string;
  hasParams(text: string): boolean;
  /** A regular expression for all of an element's text, however that is spaced. */
  wholeText(text: string): string;
  /** What `getByText` takes to find these words, but not as part of a longer word or number. */
  words(text: string): string;
  /** The option of `filter` that keeps the rows with these words. */
  rowWith(text: string, page: string): string;
  /** A selector for the cell of a row that is under this header. */
  column(header: string): string;
}

const FIELD_ROLES = ['textbox', 'searchbox', 'combobox', 'spinbutton', 'slider', 'listbox'];
const CONTROL_ROLES = [...FIELD_ROLES, 'button', 'link', 'checkbox', 'radio', 'switch'];
const EXACT = ', { exact: true }';
/** The walker cuts names there. */
const LONGEST_NAME = 200;

const cssString = (text: string) =>
  `"${text.replace(/["\\]/g, '\\$&').replace(/[\n\r\f]/g, (sign) => `\\${sign.charCodeAt(0).toString(16)} `)}"`;
const cssName = (name: string | undefined) => (name && /^[a-z][\w-]*$/i.test(name) ? name : undefined);
const css = (selector: string) => `locator(${stringLiteral(selector)})`;
const chain = (...links: (string | undefined)[]) => links.filter(Boolean).join('.');

function frameSelector({ testId, testIdAttribute, title, name, id, src }: FrameLocator): string {
  const [attribute, value] =
    Object.entries({ title, name, id, [cssName(testIdAttribute) ?? 'data-testid']: testId }).find(
      ([, given]) => given,
    ) ?? [];
  if (value) return `${name ? ':is(iframe, frame)' : 'iframe'}[${attribute}=${cssString(value)}]`;
  // The attribute may hold a relative address.
  const file = src?.split('/').findLast(Boolean);
  return file ? `iframe[src*=${cssString(file)}]` : 'iframe';
}

/** The page, or the frame in it. */
export const rootCode = (frames: FrameLocator[] | undefined, page: string) =>
  chain(page, ...(frames ?? []).map((frame) => `frameLocator(${stringLiteral(frameSelector(frame))})`));

function byTestId({ testId, testIdAttribute }: Locator, { text }: Spelling): string | undefined {
  if (!testId) return undefined;
  const attribute = cssName(testIdAttribute);
  return attribute ? `locator(${text(`[${attribute}=${cssString(testId)}]`)})` : `getByTestId(${text(testId)})`;
}

/** A locator keeps an identifier only if no other element of its role has it. */
function byIdentifier(locator: Locator, spelling: Spelling): string | undefined {
  const { field, id, href, tag } = locator;
  const kind = cssName(tag) ?? '';
  if (locator.testId) return byTestId(locator, spelling);
  if (id)
    return css(tag === 'label' ? `label[for=${cssString(id)}]` : cssName(id) ? `#${id}` : `[id=${cssString(id)}]`);
  if (field)
    return css(tag === 'label' ? `label:has([name=${cssString(field)}])` : `${kind}[name=${cssString(field)}]`);
  return href ? css(`a[href$=${cssString(href)}]`) : undefined;
}

/** A snapshot calls an editable element a textbox, and a summary a button. Playwright gives them no role. */
const isEditor = ({ role, tag }: Locator) =>
  role === 'textbox' && tag !== undefined && tag !== 'input' && tag !== 'textarea';
const hasRole = (locator: Locator) =>
  ARIA_ROLES.includes(locator.role) && !isEditor(locator) && locator.tag !== 'summary' && locator.tag !== 'label';

function byKind(locator: Locator): string {
  const { role, tag, hidden } = locator;
  if (hidden && tag === 'input' && role === 'button') return css('input[type=file]');
  if (hasRole(locator) && !hidden) return `getByRole('${role}')`;
  return css(
    isEditor(locator) && tag !== 'body'
      ? '[contenteditable], [role=textbox]'
      : (cssName(tag) ?? role.replace(/^(generic|clickable)$|\W/g, '*')),
  );
}

function byName(locator: Locator, name: string, spelling: Spelling): string {
  const { role, tag, placeholder, namedBy, partOfOthers, hidden } = locator;
  const text = spelling.text(name);
  const isCut = name.length >= LONGEST_NAME;
  const exact = !isCut && (partOfOthers || (locator.exact && spelling.hasParams(name)));
  if (name === placeholder) return `getByPlaceholder(${text}${exact ? EXACT : ''})`;
  if (namedBy === 'title') return `getByTitle(${text}${EXACT})`;
  if (namedBy === 'alt') return `getByAltText(${text}${EXACT})`;
  if (namedBy === 'label') return `getByLabel(${text}${EXACT})`;
  if (hidden || isEditor(locator)) return `getByLabel(${text}${exact ? EXACT : ''})`;
  if (namedBy === 'content' || tag === 'label' || tag === 'summary') {
    const all = `${byKind(locator)}.filter({ hasText: ${(exact || namedBy) && !isCut ? spelling.wholeText(name) : text} })`;
    // The wrappers around an element have its text too.
    return namedBy && !hasRole(locator) && !locator.mustMatch?.length ? `${all}.last()` : all;
  }
  if (!hasRole(locator)) return `getByText(${text}${isCut ? '' : EXACT})`;
  if (!exact) return `getByRole('${role}', { name: ${text} })`;
  // To Playwright, the star that a style sheet adds to a required field's label is part of the name.
  return FIELD_ROLES.includes(role) && !spelling.hasParams(name)
    ? `getByRole('${role}', { name: /^\\W*${regExpText(name)}\\W*$/ })`
    : `getByRole('${role}', { name: ${text}, exact: true })`;
}

function byWords(locator: Locator, spelling: Spelling): string {
  const { name, placeholder, hidden } = locator;
  // That is the browser's name for a file input that has no label.
  if (name && !(hidden && name === 'Choose File')) return byName(locator, name, spelling);
  if (placeholder) return `getByPlaceholder(${spelling.text(placeholder)}${EXACT})`;
  // It was compared only with what was drawn. `getByRole` skips the rest too, but a tag's selector does not.
  return hidden || hasRole(locator) ? byKind(locator) : chain(byKind(locator), 'filter({ visible: true })');
}

/** The section, row and cell around the element, as far as they are needed. */
function containersOf(locator: Locator, self: string, page: string, spelling: Spelling): string[] {
  const { row = [], rowRole = '', section, sectionRole = '', column, mustMatch = [] } = locator;
  const containers: string[] = [];
  if (mustMatch.includes('section') && sectionRole !== 'heading' && ARIA_ROLES.includes(sectionRole)) {
    const isNamed = section && !sectionRole.endsWith('dialog');
    containers.push(
      `getByRole('${sectionRole}'${isNamed ? `, { name: ${spelling.text(section)}, exact: true }` : ''})`,
    );
  }
  const filters = row.map((words) => `filter({ ${spelling.rowWith(words, page)} })`);
  if (row.length > 0 && ARIA_ROLES.includes(rowRole)) containers.push(chain(`getByRole('${rowRole}')`, ...filters));
  // A card has no role, so it is the innermost element with both the words and such a target.
  else if (row.length > 0)
    containers.push(chain(css('*'), ...filters, `filter({ has: ${chain(page, self)} })`, 'last()'));
  if (mustMatch.includes('column') && column) {
    containers.push(...(row.length > 0 ? [] : ["getByRole('row')"]), `locator(${spelling.column(column)})`);
  }
  return containers;
}

/** Of the elements in `all`, the one nearest to the heading or the text that told it from the others. */
function byNeighbour(locator: Locator, all: string, root: string, spelling: Spelling): string {
  const { name, role, section, sectionRole, after, before, repeated, row, mustMatch = [] } = locator;
  const textAt = (words: string) => chain(root, `getByText(${spelling.words(words)})`, 'filter({ visible: true })');
  const following = (anchor: string) => `${anchor}.locator('xpath=descendant::* | following::*').and(${all})`;
  const heading =
    mustMatch.includes('section') && sectionRole === 'heading' && section
      ? chain(root, `getByRole('heading', { name: ${spelling.text(section)}, exact: true })`)
      : undefined;
  const candidates = heading ? following(heading) : all;
  // Its role alone would also match the controls that do have a name.
  const isNameless = !name && !row && !repeated && !locator.placeholder && CONTROL_ROLES.includes(role);
  if (after && (mustMatch.includes('after') || isNameless)) {
    return `${textAt(after)}.locator('xpath=descendant::* | following::*').and(${candidates}).first()`;
  }
  if (before && mustMatch.includes('before')) {
    return `${textAt(before)}.locator('xpath=descendant::* | preceding::*').and(${candidates}).last()`;
  }
  return heading || (mustMatch.includes('section') && !sectionRole) ? `${candidates}.first()` : all;
}

/** A test id, an id or the like, where the element's words and place would be a poorer way to it. */
function identifierIfBetter(locator: Locator, spelling: Spelling): string | undefined {
  const { name, row, repeated, hidden, namedBy, sectionRole, mustMatch = [] } = locator;
  // What identifies an element in a row often belongs to that row's record.
  if (row) return undefined;
  const isInOwnSection = mustMatch.join() === 'section' && sectionRole !== undefined && sectionRole !== 'heading';
  if (!name || hidden || (repeated && !isInOwnSection)) return byIdentifier(locator, spelling);
  return repeated || namedBy || !hasRole(locator) ? byTestId(locator, spelling) : undefined;
}

/** `page` is the variable of the page. It may be empty. Throws if only its position tells the element from others. */
export function locatorCode(locator: Locator, page: string, spelling: Spelling): string {
  const { role, row, rowRole, repeated, mustMatch, icon, frames } = locator;
  const root = rootCode(frames, page);
  const identifier = identifierIfBetter(locator, spelling);
  if (identifier) return chain(root, identifier);
  if (repeated && !row && !mustMatch?.length && icon === undefined) {
    throw new WheelhouseError('failed_precondition', 'Only its position tells its target from others on the page.', {
      next: 'Give that element a test id or a name of its own, and save the routine again.',
    });
  }
  const iconOrText = icon === undefined ? undefined : `filter({ ${icon ? 'hasNotText' : 'hasText'}: /\\S/ })`;
  const self = chain(byWords(locator, spelling), iconOrText);
  const isContainer = (row && role === rowRole) || (/cell$/.test(role) && mustMatch?.includes('column'));
  const all = chain(root, ...containersOf(locator, self, page, spelling), isContainer ? undefined : self);
  return byNeighbour(locator, all, root, spelling);
}
