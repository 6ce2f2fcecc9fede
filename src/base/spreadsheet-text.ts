/** What a spreadsheet would run. A negative amount or a lone dash is only a value. */
export const FORMULA = /^(?!-\p{Sc}?[\d.,]*\s?[%\p{Sc}]?$)[=+\-@\t\r＝＋－＠]/u;

/** A cell that a spreadsheet shows and does not run. */
export const asSpreadsheetText = (cell: string) => (FORMULA.test(cell) ? `'${cell}` : cell);
