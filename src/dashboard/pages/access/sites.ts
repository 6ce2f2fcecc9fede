import { fieldError } from '../../api/errors.ts';

/** A word alone could be a host, but is far more often part of a name, such as "My bank". */
const LOOKS_LIKE_ADDRESS = /^(https?:\/\/[^/]|localhost\b|\[[\da-f:]+\]|[^./:]+(\.[^./:]+)+|[^./:]+:\d+)/i;

/** The addresses in a secret's Sites field. Throws for the first line that holds anything else. */
export function sitesIn(text: string): string[] {
  return text.split('\n').flatMap((line) => {
    const sites = line.split(/[\s,;]+/).filter(Boolean);
    if (sites.every((site) => LOOKS_LIKE_ADDRESS.test(site))) return sites;
    throw fieldError(
      'origins',
      `"${line.trim()}" is not the address of a site. Use one such as https://bank.example.com.`,
    );
  });
}
