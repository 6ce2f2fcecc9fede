import { CircleAlert, CircleCheck, Info, type LucideIcon, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { ApiError } from '../api/errors.ts';
import { TONE_COLOURS, type Tone } from './badge.tsx';
import { classes } from './classes.ts';

const ICONS: Record<Tone, LucideIcon> = {
  neutral: Info,
  info: Info,
  good: CircleCheck,
  warn: TriangleAlert,
  bad: CircleAlert,
};

interface NoticeProps {
  tone?: Tone;
  title: ReactNode;
  children?: ReactNode;
  action?: ReactNode;
}

export function Notice({ tone = 'neutral', title, children, action }: NoticeProps) {
  const Icon = ICONS[tone];
  return (
    <div role={tone === 'bad' ? 'alert' : 'status'} className={classes('flex gap-2.5 rounded p-3', TONE_COLOURS[tone])}>
      <Icon className="mt-0.5" />
      <div className="foreign min-w-0 flex-1">
        <p className="font-semibold">{title}</p>
        {children && <div className="mt-0.5 text-ink">{children}</div>}
      </div>
      {action && <div className="self-center">{action}</div>}
    </div>
  );
}

/** What went wrong, and the hub's advice on what to do next. */
export function Failure({ error, action }: { error: Error; action?: ReactNode }) {
  return (
    <Notice tone="bad" title={error.message} action={action}>
      {error instanceof ApiError && error.next}
    </Notice>
  );
}
