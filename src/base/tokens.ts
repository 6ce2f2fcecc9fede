// Roughly how tokenizers cut text: short words whole, digits in threes, signs in pairs, other scripts finely.
const PIECE = /[A-Z]?[a-z]{1,7}|[A-Z]{1,3}|\d{1,3}| (?=\d)|[!-/:-@[-`{-~]{1,2}|\n +|[\u00c0-\u052f]{1,2}|[^ ]/g;

/** An estimate that errs on the high side, and needs no vocabulary of several megabytes. */
export const estimateTokens = (text: string) => text.match(PIECE)?.length ?? 0;
