// An approval is void once a sum on its page has changed, but not because a clock or a counter has ticked.
//
// 1. A number that reads as a sum (by a currency, by its decimals, or by a word such as "total") always counts.
// 2. A time of day or a duration never counts.
// 3. Any other number counts, unless its part of the page keeps changing by itself. That is watched from the first
//    time that the page is asked, which is when a person is asked too.
import { isClock, withoutClocks } from './clocks.ts';
import { textPieces, tidy } from './text.ts';
import { allRoots, parentOf } from './tree.ts';

const MAX_PIECES = 200_000;
/** How far up from a number a change still counts as a change of its part of the page. */
const PART_DEPTH = 3;
const LABEL_CHARACTERS = 80;
/** Time enough for a counter of seconds to tick a second time. */
const SECOND_TICK_MS = 2500;

const CURRENCY = /\p{Sc}|\b(?:USD|EUR|GBP|CHF|JPY|CNY|CAD|AUD|INR|BRL|SEK|NOK|DKK|PLN|CZK|BTC)\b/u;
const DECIMALS = /\d[.,]\d{2,3}(?!\d)/;
const SUM_WORD = /\b(?:(?:sub)?total|sum|amount|price|balance|due|cost|fee|charge|qty|quantity)\b/i;

interface Figure {
  text: string;
  isSum: boolean;
  /** The element that holds it, and the nearest ones around that. */
  part: Element[];
}

let earlier: Figure[] | undefined;
let unexplainedChanges = 0;
const changeCounts = new WeakMap<Node, number>();

function figureOf(holder: Element, shown: string): Figure[] {
  const text = withoutClocks(tidy(shown));
  if (!/\p{Nd}/u.test(text)) return [];
  const part = [holder];
  for (let outer = parentOf(holder); outer && part.length < PART_DEPTH; outer = parentOf(outer)) part.push(outer);
  // A sum's sign or label is often in an element of its own beside it.
  const beside = [holder.previousSibling, holder.previousElementSibling, holder.nextSibling];
  const labels = [holder, ...beside]
    .map((node) => node?.textContent ?? '')
    .filter(({ length }) => length < LABEL_CHARACTERS);
  const words = [text, ...labels, holder.id].join(' ');
  if (CURRENCY.test(text)) return [{ text, isSum: true, part }];
  if (part.slice(0, 2).some(isClock)) return [];
  return [{ text, isSum: DECIMALS.test(text) || CURRENCY.test(words) || SUM_WORD.test(words), part }];
}

function figuresInText(): Figure[] {
  const pieces = document.body ? textPieces(document.body, MAX_PIECES) : [];
  return pieces.flatMap((piece) => {
    const holder = /\p{Nd}/u.test(piece.data) ? parentOf(piece) : undefined;
    return holder ? figureOf(holder, piece.data) : [];
  });
}

/** The sums in the page's text, without those in its fields. */
export const shownSums = () =>
  figuresInText()
    .filter(({ isSum }) => isSum)
    .map(({ text }) => text);

function figures(): Figure[] {
  const inputs = allRoots().flatMap((root) => [...root.querySelectorAll('input')]);
  const inFields = inputs.filter(({ type }) => type !== 'hidden').flatMap((input) => figureOf(input, input.value));
  return [...figuresInText(), ...inFields];
}

function watchChanges(): void {
  const observer = new MutationObserver((records) => {
    const changed = records.map(({ target }) => (target instanceof Text ? target.parentNode : target));
    for (const node of new Set(changed)) if (node) changeCounts.set(node, (changeCounts.get(node) ?? 0) + 1);
  });
  for (const root of allRoots()) observer.observe(root, { subtree: true, childList: true, characterData: true });
}

/** The figures of `these` that have no twin in `others`. */
function missingFrom(others: Figure[], these: Figure[]): Figure[] {
  const twins = new Map<string, number>();
  for (const { text } of others) twins.set(text, (twins.get(text) ?? 0) + 1);
  return these.filter(({ text }) => {
    const left = twins.get(text) ?? 0;
    twins.set(text, left - 1);
    return left <= 0;
  });
}

const keepsChanging = ({ part }: Figure) => part.some((element) => (changeCounts.get(element) ?? 0) >= 2);

/** The page's sums, and how often its other numbers have been found changed for no reason that is known. */
export async function readSums(): Promise<{ sums: string[]; unexplainedChanges: number }> {
  if (!earlier) watchChanges();
  const giveUpAt = Date.now() + SECOND_TICK_MS;
  for (;;) {
    const all = figures();
    const others = all.filter(({ isSum }) => !isSum);
    const before = earlier ?? others;
    const explained = [...missingFrom(before, others), ...missingFrom(others, before)].every(keepsChanging);
    if (explained || Date.now() >= giveUpAt) {
      if (!explained) unexplainedChanges += 1;
      earlier = others;
      return { sums: all.filter(({ isSum }) => isSum).map(({ text }) => text), unexplainedChanges };
    }
    await new Promise((resolve) => setTimeout(resolve, 250));
  }
}
