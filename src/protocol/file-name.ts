const MAX_NAME_BYTES = 200;

const byteLength = (text: string) => new TextEncoder().encode(text).length;

/** `report.tar.gz` is `report` and `.tar.gz`. */
export function splitExtension(name: string): [stem: string, extension: string] {
  const [, stem = name, extension = ''] = /^(.+?)((?:\.tar)?\.\w{1,10})$/s.exec(name) ?? [];
  return [stem, extension];
}

function fitted(stem: string, ending: string): string {
  const characters = [...stem.slice(0, 2 * MAX_NAME_BYTES)];
  while (byteLength(characters.join('') + ending) > MAX_NAME_BYTES) characters.pop();
  return characters.join('') + ending;
}

/**
 * What a page or an agent calls a file, as a name and nothing more: no folders, no characters that steer a terminal
 * or disguise an extension, and short enough for any disk. Undefined if nothing is left.
 */
export function toFileName(given: string): string | undefined {
  const name = (given.split(/[/\\]/).findLast((part) => part.trim() !== '') ?? '')
    .normalize('NFC')
    .replace(/[\p{Cc}\p{Cs}\p{Bidi_Control}\u2028\u2029]/gu, '_')
    .trim();
  const fitting = fitted(...splitExtension(name)).trim();
  return /^\.*$/.test(fitting) ? undefined : fitting;
}

/** The second `report.pdf` is `report (2).pdf`. */
export function numberedName(name: string, number: number): string {
  if (number < 2) return name;
  const [stem, extension] = splitExtension(name);
  return fitted(stem, ` (${number})${extension}`);
}

export function formatSize(bytes: number): string {
  const power = Math.min(3, Math.floor(Math.log2(Math.max(bytes, 1)) / 10));
  return `${Number((bytes / 1024 ** power).toFixed(1))} ${['B', 'KB', 'MB', 'GB'][power]}`;
}

/** `"report.pdf" (12 KB, file_k3v9x0q2m7ta)` */
export function describeFile({ name, size, id }: { name: string; size: number; id: string }): string {
  return `${JSON.stringify(name)} (${formatSize(size)}, ${id})`;
}
