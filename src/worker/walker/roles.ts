import { closest, matches, parentOf } from './tree.ts';

const words = (list: string) => new Set(list.split(/\s+/));

export const FIELD_ROLES = words('textbox searchbox combobox spinbutton slider');

export const CONTROL_ROLES = new Set([
  ...FIELD_ROLES,
  ...words('button link checkbox radio switch tab option menuitem menuitemcheckbox menuitemradio treeitem clickable'),
]);

export const NAMED_BY_CONTENT = words(`button link checkbox radio switch tab option menuitem menuitemcheckbox
  menuitemradio treeitem heading tooltip clickable`);

export const TABLE_ROLES = words('table grid treegrid');

export const CELL_ROLES = words('cell gridcell columnheader rowheader');

const ARIA_ROLES = new Set([
  ...CONTROL_ROLES,
  ...CELL_ROLES,
  ...words(`alert alertdialog application article banner blockquote caption code complementary contentinfo definition
    deletion dialog document feed figure form grid group heading img insertion list listbox listitem log main marquee
    math menu menubar meter navigation note paragraph progressbar radiogroup region row rowgroup scrollbar search
    separator status table tablist tabpanel term timer toolbar tooltip tree treegrid`),
]);
ARIA_ROLES.delete('clickable');

const TAG_ROLES = new Map(
  Object.entries({
    article: 'article',
    aside: 'complementary',
    audio: 'audio',
    blockquote: 'blockquote',
    button: 'button',
    canvas: 'canvas',
    code: 'code',
    del: 'deletion',
    dialog: 'dialog',
    embed: 'embed',
    fieldset: 'group',
    figure: 'figure',
    form: 'form',
    frame: 'iframe',
    h1: 'heading',
    h2: 'heading',
    h3: 'heading',
    h4: 'heading',
    h5: 'heading',
    h6: 'heading',
    iframe: 'iframe',
    li: 'listitem',
    main: 'main',
    menu: 'list',
    meter: 'meter',
    nav: 'navigation',
    ol: 'list',
    option: 'option',
    output: 'status',
    progress: 'progressbar',
    s: 'deletion',
    search: 'search',
    summary: 'button',
    table: 'table',
    textarea: 'textbox',
    ul: 'list',
    video: 'video',
  }),
);

const INPUT_ROLES = new Map(
  Object.entries({
    button: 'button',
    checkbox: 'checkbox',
    file: 'button',
    image: 'button',
    number: 'spinbutton',
    radio: 'radio',
    range: 'slider',
    reset: 'button',
    search: 'searchbox',
    submit: 'button',
  }),
);

const SECTIONS = 'article, aside, main, nav, section';

const isLabelled = (element: Element) => element.hasAttribute('aria-label') || element.hasAttribute('aria-labelledby');

export function isEditingHost(element: Element): boolean {
  if (!(element instanceof HTMLElement) || !element.isContentEditable) return false;
  return element === document.body || !element.parentElement?.isContentEditable;
}

function tablePartRole(element: Element): string {
  const table = element.closest('table');
  const tableRole = table ? roleOf(table) : '';
  if (!tableRole) return '';
  if (element.localName === 'tr') return 'row';
  if (element.localName === 'td') return tableRole === 'table' ? 'cell' : 'gridcell';
  const scope = element.getAttribute('scope') ?? '';
  const besideData = !scope && !element.closest('thead') && element.parentElement?.querySelector(':scope > td');
  return scope.startsWith('row') || besideData ? 'rowheader' : 'columnheader';
}

function implicitRole(element: Element): string {
  const tag = element.localName;
  switch (tag) {
    case 'a':
    case 'area':
      return element.hasAttribute('href') || element.hasAttribute('xlink:href') ? 'link' : '';
    case 'input': {
      const { type, list } = element as HTMLInputElement;
      const role = INPUT_ROLES.get(type) ?? 'textbox';
      return list && (role === 'textbox' || role === 'searchbox') ? 'combobox' : role;
    }
    case 'select': {
      const { multiple, size } = element as HTMLSelectElement;
      return multiple || size > 1 ? 'listbox' : 'combobox';
    }
    case 'img':
      return element.getAttribute('alt') === '' && !isLabelled(element) && !element.hasAttribute('title') ? '' : 'img';
    case 'svg':
      return isLabelled(element) || element.querySelector(':scope > title') ? 'img' : '';
    case 'object':
      return (element as HTMLObjectElement).contentWindow ? 'iframe' : '';
    case 'section':
      return isLabelled(element) ? 'region' : '';
    case 'header':
    case 'footer':
      if (closest(parentOf(element), (outer) => matches(outer, SECTIONS))) return '';
      return tag === 'header' ? 'banner' : 'contentinfo';
    case 'tr':
    case 'td':
    case 'th':
      return tablePartRole(element);
    default:
      if ((tag === 'body' || element.hasAttribute('contenteditable')) && isEditingHost(element)) return 'textbox';
      return TAG_ROLES.get(tag) ?? '';
  }
}

/** The ARIA role, or nothing for an element that only lays things out. */
export function roleOf(element: Element): string {
  const implicit = implicitRole(element);
  const stated = element.getAttribute('role');
  if (!stated || implicit === 'iframe') return implicit;
  for (const role of stated.toLowerCase().split(/\s+/)) {
    if (role === 'none' || role === 'presentation') return CONTROL_ROLES.has(implicit) ? implicit : '';
    if (role === 'image') return 'img';
    if (ARIA_ROLES.has(role)) return role;
  }
  return implicit;
}
