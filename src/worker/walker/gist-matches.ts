// The walker and the worker both search gists, so this uses no DOM.

const squeezed = (text: string) => text.normalize('NFKC').replace(/\s+/g, '').toLowerCase();

/** The places of the texts that hold a phrase or a part of it, since it can run on from one to the next. */
export function placesHolding(phrase: string, texts: string[]): number[] {
  const pieces = texts.map(squeezed);
  const [whole, needle] = [pieces.join(''), squeezed(phrase)];
  const places: number[] = [];
  let [start, found] = [0, needle ? whole.indexOf(needle) : -1];
  for (const [place, { length }] of pieces.entries()) {
    while (found >= 0 && found + needle.length <= start) found = whole.indexOf(needle, found + 1);
    if (found < 0) break;
    start += length;
    if (found < start) places.push(place);
  }
  return places;
}
