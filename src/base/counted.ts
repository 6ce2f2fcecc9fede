/** Formats a count with its noun: `1 cookie`, `2 cookies`. */
export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}
