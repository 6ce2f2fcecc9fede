import type { LucideIcon } from 'lucide-react';
import { type ReactNode, useEffect, useId } from 'react';

export function useTitle(title: string): void {
  useEffect(() => {
    document.title = `${title} · Wheelhouse`;
  }, [title]);
}

interface HeadingProps {
  title: string;
  /** A sentence under the title. */
  about?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

export function Page({ title, about, actions, children }: HeadingProps) {
  useTitle(title);
  return (
    <div className="mx-auto flex w-full max-w-6xl flex-col gap-6 px-4 py-6 sm:px-6 sm:py-8">
      <div className="flex flex-wrap items-center justify-between gap-3">
        <div className="min-w-0">
          <h1 className="foreign font-bold text-2xl tracking-tight">{title}</h1>
          {about && <p className="mt-1 max-w-prose text-muted">{about}</p>}
        </div>
        {actions && <div className="flex gap-2">{actions}</div>}
      </div>
      {children}
    </div>
  );
}

export function Section({ title, about, actions, children }: HeadingProps) {
  const id = useId();
  return (
    <section aria-labelledby={id} className="flex min-w-0 flex-col gap-3">
      <div className="flex flex-wrap items-end justify-between gap-x-6 gap-y-2">
        <div className="min-w-0 flex-1 basis-64">
          <h2 id={id} className="font-bold text-base">
            {title}
          </h2>
          {about && <p className="mt-0.5 max-w-3xl text-muted">{about}</p>}
        </div>
        {actions && <div className="flex gap-2">{actions}</div>}
      </div>
      {children}
    </section>
  );
}

export function Empty({ icon: Icon, title, children }: { icon: LucideIcon; title: string; children?: ReactNode }) {
  return (
    <div className="flex flex-col items-center gap-1 rounded-md border border-edge/50 border-dashed px-6 py-10 text-center">
      <Icon className="mb-1 size-6 text-muted" />
      <p className="font-semibold">{title}</p>
      {children && <div className="max-w-sm text-muted">{children}</div>}
    </div>
  );
}

/** Names and their values. A fact with no value is left out. */
export function Facts({ facts }: { facts: Record<string, ReactNode> }) {
  return (
    <dl className="grid grid-cols-[fit-content(40%)_minmax(0,1fr)] items-baseline gap-x-4 gap-y-1.5">
      {Object.entries(facts).map(
        ([name, value]) =>
          (value || value === 0) && (
            <div key={name} className="contents">
              <dt className="foreign text-muted">{name}</dt>
              <dd className="foreign">{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}
