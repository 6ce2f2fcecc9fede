// The row, list item or card that an element belongs to, and the texts that tell it from the others.
import { foldText, showsWords } from '../../../base/wording.ts';
import { withoutClocks } from '../clocks.ts';
import { labelsOf } from '../labels.ts';
import { createRecordReader, QUANTITY } from '../records.ts';
import { isSecretField } from '../secrets.ts';
import { tidy } from '../text.ts';
import { childrenOf, closest, isElement, isText, matches, parentOf } from '../tree.ts';
import { holdsNoLabel, isDrawn, MAX_TEXT } from './page-texts.ts';

interface RowText {
  text: string;
  /** The element whose text it is. */
  holder: Element;
  in?: 'button' | 'link';
}

const FORMATTING = /^(b|i|em|strong|mark|u|bdi|sup|sub|wbr)$/;
const BUTTONS = 'button, [role=button], [role=menuitem]';
const STATED_ROWS = 'tr, li, article, [role=row], [role=listitem], [role=article]';
const SEPARATOR = / [—·•|] /;
const MAX_TEXTS = 40;
const MAX_JOINED = 4;
const MAX_LEVELS = 10;
const MAX_ROWS_COMPARED = 30;

function collectTexts(holder: Element, within: RowText['in'], texts: RowText[]): void {
  const kind = within ?? (matches(holder, BUTTONS) ? 'button' : holder.localName === 'a' ? 'link' : undefined);
  let run = '';
  function endRun(): void {
    for (const text of tidy(run).split(SEPARATOR)) {
      if (/[\p{L}\p{N}]/u.test(text)) texts.push({ text, holder, in: kind });
    }
    run = '';
  }
  for (const child of childrenOf(holder)) {
    if (texts.length >= MAX_TEXTS) return;
    if (isText(child)) run += child.data;
    else if (!isElement(child) || holdsNoLabel(child) || !isDrawn(child)) continue;
    else if (FORMATTING.test(child.localName) && !child.firstElementChild && run.trim()) run += child.textContent;
    else {
      endRun();
      collectTexts(child, kind, texts);
    }
  }
  endRun();
}

/** In a row with nothing else to go by, as in a grid that is all fields. */
function fieldTexts(row: Element): RowText[] {
  const fields = [...row.querySelectorAll<HTMLInputElement>('input:is([type=text], :not([type]))')];
  return fields
    .filter((field) => field.value.trim() && !isSecretField(field))
    .map((field) => ({ text: tidy(field.value), holder: field }));
}

/** Whether a text is in the element or in its label. */
const isOwnText = ({ holder }: RowText, element: Element) =>
  closest(holder, (outer) => outer === element || labelsOf(element).includes(outer)) !== undefined;

/** Make a new one whenever the page may have changed. */
export function createRowReader() {
  const records = createRecordReader();
  const known = new Map<Element, RowText[]>();

  function allTextsOf(row: Element): RowText[] {
    let texts = known.get(row);
    if (texts) return texts;
    texts = [];
    collectTexts(row, undefined, texts);
    if (texts.every((text) => text.in === 'button') && matches(row, STATED_ROWS)) texts = fieldTexts(row);
    known.set(row, texts);
    return texts;
  }

  /** What a row says besides its buttons and the element itself. */
  const textsOf = (row: Element, element: Element) =>
    allTextsOf(row).filter((text) => text.in !== 'button' && !isOwnText(text, element));

  /**
   * The smallest box around an element that has words of its own, for cards that no markup declares. It stops short
   * of a box that holds another card too.
   */
  function cardOf(element: Element): Element | undefined {
    let box = parentOf(element);
    for (let level = 0; box && box !== document.body && level < MAX_LEVELS; level++, box = parentOf(box)) {
      const texts = textsOf(box, element);
      if (texts.some((text) => !text.in && !QUANTITY.test(text.text))) return box;
      const siblings = [box.previousElementSibling, box.nextElementSibling];
      const isCard = (other: Element | null) => other && allTextsOf(other).length >= texts.length + 1;
      if (texts.some((text) => text.in === 'link') && siblings.some(isCard)) return box;
    }
    return undefined;
  }

  /** A row that the page declares or repeats. */
  function listRowOf(element: Element): Element | undefined {
    const row = records.rowsOf(element).findLast((outer) => textsOf(outer, element).length > 0);
    const holdsRows = (outer: Element) => closest(element, (inner) => matches(inner, STATED_ROWS)) !== outer;
    return row && allTextsOf(row).length >= MAX_TEXTS && holdsRows(row) ? undefined : row;
  }

  const rowOf = (element: Element) => listRowOf(element) ?? cardOf(element);

  /** Each wanted text must be one of the row's, or several in a run. With `inPart`, whole words of one will do. */
  function shows(row: Element | undefined, element: Element, wanted: string[], inPart = false): boolean {
    // A link that is the row's title counts too, but a row's words are never those of its buttons.
    const texts = row ? allTextsOf(row).filter((text) => text.in !== 'button' || text.holder === element) : [];
    const runs = texts.flatMap((_, start) =>
      Array.from({ length: Math.min(MAX_JOINED, texts.length - start) }, (__, more) =>
        texts
          .slice(start, start + more + 1)
          .map(({ text }) => text)
          .join(' '),
      ),
    );
    const folded = new Set(runs.map(foldText));
    return wanted.every((one) => folded.has(foldText(one)) || (inPart && runs.some((run) => showsWords(run, one))));
  }

  function siblingRowsOf(row: Element): Element[] {
    const siblings: Element[] = [];
    for (const side of ['previousElementSibling', 'nextElementSibling'] as const) {
      let other = row[side];
      for (let count = 0; other && count < MAX_ROWS_COMPARED / 2; count++, other = other[side]) {
        if (other.localName === row.localName && allTextsOf(other).length > 0) siblings.push(other);
      }
    }
    return siblings;
  }

  /**
   * The row's texts, those first that most likely name its record. A status or a price may be this row's alone today
   * and another's tomorrow, so texts of a column that never repeats itself come first, and figures and times last.
   */
  function textsByWorth(row: Element, element: Element): string[] {
    const own = allTextsOf(row);
    const rows = [own, ...siblingRowsOf(row).map(allTextsOf)];
    const doubt = (piece: RowText) => {
      const column = rows.flatMap((texts) => texts[own.indexOf(piece)]?.text ?? []);
      const changes = QUANTITY.test(piece.text) || withoutClocks(piece.text) !== piece.text;
      return (changes ? 2 : 0) + (new Set(column).size < column.length ? 1 : 0);
    };
    const texts = textsOf(row, element).filter(({ text }) => text.length <= MAX_TEXT);
    const ranked = texts.map((piece) => ({ text: piece.text, doubt: doubt(piece) }));
    return [...new Set(ranked.sort((one, other) => one.doubt - other.doubt).map(({ text }) => text))];
  }

  /** Whether the element means something only as part of its row: a menu's link, a header or a title does not. */
  function dependsOnRow(row: Element, element: Element): boolean {
    const title = allTextsOf(row).find(({ text }) => !QUANTITY.test(text));
    const isTitle = title?.in !== 'button' && title && isOwnText(title, element);
    if ((isTitle && siblingRowsOf(row).length > 0) || matches(row, 'thead > tr')) return false;
    const texts = textsOf(row, element);
    return matches(row, STATED_ROWS) ? texts.length > 0 : texts.some((text) => !text.in);
  }

  return { rowOf, listRowOf, shows, textsByWorth, dependsOnRow };
}

/** The header above a table cell. */
export function columnOf(element: Element): string {
  const cell = closest(element, (outer) => outer instanceof HTMLTableCellElement) as HTMLTableCellElement | undefined;
  const table = cell?.closest('table');
  const headers = table?.tHead?.rows[table.tHead.rows.length - 1] ?? table?.rows[0];
  if (!cell || !headers || headers === cell.parentElement) return '';
  const header = headers.cells.length === cell.parentElement?.childElementCount && headers.cells[cell.cellIndex];
  const text = header && header.localName === 'th' ? tidy(header.textContent ?? '') : '';
  return text.length > MAX_TEXT ? '' : text;
}
