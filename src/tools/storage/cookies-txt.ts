const HTTP_ONLY_PREFIX = '#HttpOnly_';

/** Netscape's format, which curl, wget and yt-dlp write: a comment or a cookie a line, with tabs between its fields. */
export const isCookiesTxt = (text: string) => /^\s*(#|[^\s{[]\S*\s+(true|false)\s)/i.test(text);

/** Each cookie as a JSON export would give it, unchecked, or undefined for a line with too few or too many fields. */
export function readCookiesTxt(text: string): { line: number; cookie: object | undefined }[] {
  return text.split('\n').flatMap((written, index) => {
    const httpOnly = written.startsWith(HTTP_ONLY_PREFIX);
    if (!httpOnly && /^\s*(#|$)/.test(written)) return [];
    const fields = written.slice(httpOnly ? HTTP_ONLY_PREFIX.length : 0).split('\t');
    // An editor that trims lines takes the last tab from a cookie with no value.
    const [host = '', subdomains = '', path, secure, expires, name, value = '', ...more] = fields;
    const isWhole = name !== undefined && more.join('').trim() === '';
    // wget adds the port, which a cookie does not have.
    const domain = host.replace(/^([^:]+):\d+$/, '$1');
    const hostOnly = !/true/i.test(subdomains);
    const cookie = { domain, hostOnly, path, secure, expires: expires || null, name, value, httpOnly };
    return { line: index + 1, cookie: isWhole ? cookie : undefined };
  });
}
