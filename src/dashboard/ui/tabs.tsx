import type { ReactNode } from 'react';

/** For a router link, which marks itself as current, and for a Radix tab. */
export const TAB =
  'inline-flex h-10 shrink-0 items-center gap-1.5 border-transparent border-b-2 font-semibold text-muted -outline-offset-2 hover:text-ink aria-[current=page]:border-ink aria-[current=page]:text-ink aria-selected:border-ink aria-selected:text-ink';

export const TAB_ROW = 'flex gap-5 overflow-x-auto shadow-[inset_0_-1px_var(--color-line)]';

/** A page's tabs, each with its own address. Give each link the class `TAB`. */
export function TabLinks({ label, children }: { label: string; children: ReactNode }) {
  return (
    <nav aria-label={label} className={TAB_ROW}>
      {children}
    </nav>
  );
}
