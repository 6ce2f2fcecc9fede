import { placesHolding } from '../walker/gist-matches.ts';
import type { Gists } from '../walker/model.ts';
import { type Pattern, withRegexLimit } from './find.ts';

/** More than any reply has room for. */
const MAX_ITEMS = 1000;

const fold = (text: string) => text.normalize('NFKC').toLowerCase();

/** Those that show the very phrase come first. The others have its words in any order, in text, roles or attributes. */
function placesForText(text: string, { texts, extras }: Gists): { sure: number[]; possible: number[] } {
  const words = fold(text).match(/[\p{L}\p{N}]+/gu) ?? [];
  const gists = texts.map((own, place) => fold(`${own}\n${extras[place]}`));
  const possible = gists.flatMap((gist, place) => (words.every((word) => gist.includes(word)) ? place : []));
  return { sure: [...placesHolding(text, texts), ...placesHolding(text, extras)], possible };
}

function placesForRegex({ source, flags }: { source: string; flags: string }, { texts, extras }: Gists) {
  const regex = new RegExp(source, [...new Set(`${flags.replace(/[gy]/g, '')}m`)].join(''));
  const forms = texts.map((text, place) => {
    const cells = text.split('\n').map((cell) => cell.replace(/\s+/g, ' ').trim());
    const row = `|${cells.map((cell) => `${/^\d/.test(cell) ? '' : ' '}${cell} |`).join('')}`;
    return [...cells, cells.join(' '), row, extras[place]].join('\n');
  });
  return { sure: withRegexLimit(() => forms.flatMap((form, place) => (regex.test(form) ? place : []))), possible: [] };
}

/** Chooses the items of a vast page that a search walks, and says what that leaves unsearched. */
export function createShortlist(pattern: Pattern, maxResults = 0) {
  const most = Math.max(MAX_ITEMS, maxResults);
  let skimmed = false;
  let leftOut = 0;
  return {
    pick(gists: Gists): number[] {
      const { sure, possible } =
        'text' in pattern ? placesForText(pattern.text, gists) : placesForRegex(pattern, gists);
      const places = [...new Set([...sure, ...possible])];
      skimmed ||= gists.texts.length > 0;
      leftOut += Math.max(0, places.length - most);
      return places.slice(0, most);
    },
    note(): string | undefined {
      if (leftOut > 0) return `This page is very large: ${leftOut} more rows that may match were not searched.`;
      if (!skimmed || 'text' in pattern) return undefined;
      return "This page is very large, so the regex was tried on its rows' words, without their roles and refs.";
    },
  };
}
