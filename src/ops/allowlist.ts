/**
 * `*` is any text and `?` any one character; all else stands for itself. Glob libraries know slashes, dots and
 * negation, which would surprise in a process name, and compile to expressions that a caller's filter could stall.
 */
export function matchesGlob(pattern: string, name: string): boolean {
  let inPattern = 0;
  let inName = 0;
  let lastStar = -1;
  let starEnd = 0;
  while (inName < name.length) {
    if (pattern[inPattern] === '*') {
      lastStar = inPattern++;
      starEnd = inName;
    } else if (pattern[inPattern] === '?' || pattern[inPattern] === name[inName]) {
      inPattern++;
      inName++;
    } else if (lastStar === -1) {
      return false;
    } else {
      inPattern = lastStar + 1;
      inName = ++starEnd;
    }
  }
  while (pattern[inPattern] === '*') inPattern++;
  return inPattern === pattern.length;
}

/** An empty list allows nothing. */
export function isListed(patterns: readonly string[], name: string): boolean {
  return patterns.some((pattern) => matchesGlob(pattern, name));
}
