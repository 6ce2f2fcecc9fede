import { shorten } from '../../base/text.ts';
import { quote } from '../../base/untrusted.ts';
import { isGap } from './compare.ts';
import { type Line, withoutRefs } from './lines.ts';

const MAX_LABEL = 60;

const labelOf = (line: Line) => quote(shorten(withoutRefs(line).replace(/^\* | \[[^\]]*\]|"/g, ''), MAX_LABEL));

/** An item that holds several lines has no words in its own. */
const isBare = (line: Line) => line.text === '*';

function placeOf(lines: Line[], index: number, line: Line): string {
  let previous = index - 1;
  while ((lines[previous]?.depth ?? 0) > line.depth) previous--;
  const before = lines[previous];
  if (!before) return 'to the top';
  const named = (isBare(before) && lines[previous + 1] !== line && lines[previous + 1]) || before;
  if (before === line.parent) return isBare(before) ? 'to the start of its item' : `to the start of ${labelOf(before)}`;
  return isGap(before) ? 'after what is out of view' : `after ${labelOf(named)}`;
}

/** What to print after each moved line. One that follows another moved line, or is inside one, needs nothing. */
export function placesOfMoved(lines: Line[], moved: Set<Line>, printed: Set<Line>): Map<Line, string> {
  const places = new Map<Line, string>();
  for (const [index, line] of lines.entries()) {
    if (!moved.has(line)) continue;
    const before = lines[index - 1];
    const follows = before && moved.has(before) && printed.has(before);
    if (!follows) places.set(line, ` [moved ${placeOf(lines, index, line)}]`);
  }
  return places;
}
