/** Leaves room in a reply for the rest of it. */
const MAX_ESCAPED_LENGTH = 24_000;

/** As much of the text, from `offset`, as fits in a reply once JSON has escaped it. Mask it first. */
export function excerpt(text: string, offset = 0): string {
  let piece = text.slice(offset, offset + MAX_ESCAPED_LENGTH);
  while (JSON.stringify(piece).length > MAX_ESCAPED_LENGTH) piece = piece.slice(0, Math.floor(piece.length * 0.9));
  return offset + piece.length < text.length ? piece.replace(/[\ud800-\udbff]$/, '') : piece;
}
