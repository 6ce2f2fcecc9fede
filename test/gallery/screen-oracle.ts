// Holds a snapshot against the screen. It knows the snapshot's documented format, and nothing of how it is made.
import { distance } from 'fastest-levenshtein';
import { textInPicture, wordsInPicture } from './ocr.ts';

/** OCR makes words of icons and borders, but seldom long ones that it is sure of. */
const SHORTEST_WORD = 4;
const LEAST_CONFIDENCE = 85;

/** Text that a page gives its controls and pictures for those who cannot see them. A snapshot rightly has it. */
const ALTERNATIVE_TEXT = `[document, ...[...document.querySelectorAll('iframe')].map((frame) => frame.contentDocument)]
  .flatMap((root) => [...root.querySelectorAll('[aria-label], [title], [alt], [aria-labelledby]')])
  .flatMap((element) => [element.ariaLabel, element.title, element.alt, ...(element.ariaLabelledByElements ?? []).map((label) => label.textContent)])
  .join(' ')`;

const wordsIn = (text) => text.toLowerCase().match(new RegExp(`\\p{L}{${SHORTEST_WORD},}`, 'gu')) ?? [];

/** One letter may be misread, and words may be run together or cut off. */
const isAmong = (word, others) =>
  others.some((other) => other.includes(word) || word.includes(other) || distance(word, other) <= 1);

const withoutSyntax = (line) =>
  line
    .replace(/\\[nt]/g, ' ')
    .replace(/\b[a-z]+(?= "| \[(ref|box|level)=)/g, '')
    .replace(/\[placeholder=([^\]]*)\]/g, '$1')
    .replace(/\[[^\]]*\]/g, ' ');

const boxIn = (text) => /\[box=([-\d,]+)\]/.exec(text)?.[1].split(',').map(Number);

const liesIn = ([x, y, width, height], [left, top, outerWidth, outerHeight]) =>
  x + width / 2 >= left &&
  y + height / 2 >= top &&
  x + width / 2 <= left + outerWidth &&
  y + height / 2 <= top + outerHeight;

/** The parts of a snapshot with boxes that lie in the viewport and in every scroller around them. */
function textInView(lines, viewport) {
  const open = [];
  return lines.flatMap((line) => {
    const depth = line.search(/\S/);
    while (open.at(-1)?.depth >= depth) open.pop();
    const frames = [viewport, ...open.filter(({ scrolls }) => scrolls).map(({ box }) => box)];
    const box = boxIn(line) ?? open.at(-1)?.box;
    open.push({ depth, box, scrolls: /\[scrolled=|^ *(iframe|grid) /.test(line) });
    const isInView = (part) => frames.every((frame) => liesIn(boxIn(part) ?? box ?? viewport, frame));
    return line.split(' |').filter((part) => !part.includes('[unseen]') && !/^ *… /.test(part) && isInView(part));
  });
}

/** Takes a snapshot of the gallery's page, as lines. */
export async function snapshotLines(gallery) {
  const reply = await gallery.ok('snapshot', { boxes: true });
  return /<untrusted-page>\n(.*)\n<\/untrusted-page>/s.exec(reply)?.[1].split('\n') ?? [];
}

/**
 * The words on the screen that `lines` lack, and the words that `lines` put in view although the screen lacks them.
 * `earlier` is the page before a menu opened over it: its words may still show, or be covered.
 */
export async function disagreements(gallery, lines, earlier = []) {
  const { images } = await gallery.agent.call('browser_take_screenshot');
  const picture = Buffer.from(images[0].data, 'base64');
  const found = await wordsInPicture(picture);
  const [alternative, ...viewport] = await gallery.value(`[${ALTERNATIVE_TEXT}, 0, 0, innerWidth, innerHeight]`);
  const onScreen = found.flatMap(({ text }) => wordsIn(text));
  const certain = found.filter(({ confidence }) => confidence >= LEAST_CONFIDENCE).flatMap(({ text }) => wordsIn(text));
  const behind = wordsIn(earlier.map(withoutSyntax).join(' '));
  const told = [...wordsIn(lines.map(withoutSyntax).join(' ')), ...behind];
  const inView = wordsIn(textInView(lines, viewport).map(withoutSyntax).join(' '));
  const excused = new Set([...wordsIn(alternative), ...behind]);
  const unread = [...new Set(inView)].filter((word) => !excused.has(word) && !isAmong(word, onScreen));
  const secondReading = unread.length > 0 ? wordsIn(await textInPicture(picture)) : [];
  return {
    read: certain.length,
    missing: [...new Set(certain)].filter((word) => !isAmong(word, told)),
    invented: unread.filter((word) => !isAmong(word, secondReading)),
  };
}
