import { escapePageText, quote } from '../../base/untrusted.ts';
import type { NamedElement } from '../../protocol/commands/debugging.ts';

/** Such as `button#pay "Pay" [ref=e4]`, for inside `fenceEscaped`. */
export const elementLabel = ({ tag, name, ref }: NamedElement) =>
  [escapePageText(tag).replace(/\s/g, ' '), name && quote(name), `[ref=${ref}]`].filter(Boolean).join(' ');
