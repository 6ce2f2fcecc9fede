// Approximates how tokenizers split text: short words whole, digits in threes, symbols in pairs, other scripts by
// character.
const PIECE = /[A-Z]?[a-z]{1,7}|[A-Z]{1,3}|\d{1,3}| (?=\d)|[!-/:-@[-`{-~]{1,2}|\n +|[\u00c0-\u052f]{1,2}|[^ ]/g;
// Rare emoji take three, and a jumble of letters and digits, such as a key, nearly one for each character.
const COSTS_MORE = /[\udc00-\udfff]|[A-Z][a-z](?=[A-Z\d]|[a-z]\d)|[a-z]{3}(?=\d)/g;

/** An estimate that errs on the high side, and needs no vocabulary of several megabytes. */
export const estimateTokens = (text: string) =>
  (text.match(PIECE)?.length ?? 0) + (text.match(COSTS_MORE)?.length ?? 0);
