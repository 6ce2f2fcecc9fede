// For pages of many numbered items, and the check that each was read.
export const repeat = (count, make) => Array.from({ length: count }, (_, index) => make(index + 1)).join('');
export const numbersIn = (text, pattern) => [...text.matchAll(pattern)].map(([, number]) => Number(number));
export const upTo = (count) => Array.from({ length: count }, (_, index) => index + 1);
