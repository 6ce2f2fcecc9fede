import { Script } from 'node:vm';

/** Only compiles. A script is never run outside the page. */
function parses(code: string): boolean {
  try {
    return Boolean(new Script(code));
  } catch {
    return false;
  }
}

/** The source in parentheses, if it is one expression, such as a function. */
export function asExpression(source: string): string | undefined {
  const bare = source.trimEnd().replace(/;$/, '');
  // Text that closes one kind of bracket and opens it again parses inside that kind only.
  return parses(`(\n${bare}\n)`) && parses(`[\n${bare}\n]`) ? `(\n${bare}\n)` : undefined;
}

/** Statements give their last value. The block keeps their `let` and `const` out of the page's global scope. */
export const asProgram = (source: string): string => asExpression(source) ?? `{\n${source}\n}`;
