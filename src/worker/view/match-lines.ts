/**
 * Pairs equal keys of two lists without crossing: for each place in `after`, its place in `before`, if it has one.
 * Unlike a shortest-edit search this stays quick when a list of thousands is reversed.
 */
export function matchInOrder(before: string[], after: string[]): (number | undefined)[] {
  const matches = new Array<number | undefined>(after.length).fill(undefined);

  function matchRange(oldFrom: number, oldTo: number, newFrom: number, newTo: number): void {
    let [oldStart, oldEnd, newStart, newEnd] = [oldFrom, oldTo, newFrom, newTo];
    while (oldStart < oldEnd && newStart < newEnd && before[oldStart] === after[newStart])
      matches[newStart++] = oldStart++;
    while (oldStart < oldEnd && newStart < newEnd && before[oldEnd - 1] === after[newEnd - 1])
      matches[--newEnd] = --oldEnd;
    const oldPlaces = uniquePlaces(before, oldStart, oldEnd);
    const anchors = longestRising(
      [...uniquePlaces(after, newStart, newEnd)].flatMap(([key, place]) => {
        const old = oldPlaces.get(key);
        return old === undefined ? [] : [{ old, place }];
      }),
    );
    for (const { old, place } of anchors) {
      matchRange(oldStart, old, newStart, place);
      matches[place] = old;
      [oldStart, newStart] = [old + 1, place + 1];
    }
    if (anchors.length > 0) matchRange(oldStart, oldEnd, newStart, newEnd);
  }

  matchRange(0, before.length, 0, after.length);
  return matches;
}

function uniquePlaces(keys: string[], start: number, end: number): Map<string, number> {
  const places = new Map<string, number>();
  const repeated = new Set<string>();
  for (const [offset, key] of keys.slice(start, end).entries()) {
    if (places.has(key)) repeated.add(key);
    places.set(key, start + offset);
  }
  for (const key of repeated) places.delete(key);
  return places;
}

interface Pair {
  old: number;
  place: number;
  previous?: Pair;
}

function longestRising(pairs: Pair[]): Pair[] {
  const ends: Pair[] = [];
  for (const pair of pairs) {
    let [low, high] = [0, ends.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((ends[middle]?.old ?? 0) < pair.old) low = middle + 1;
      else high = middle;
    }
    ends[low] = { ...pair, previous: ends[low - 1] };
  }
  const rising: Pair[] = [];
  for (let pair = ends.at(-1); pair; pair = pair.previous) rising.push(pair);
  return rising.reverse();
}
