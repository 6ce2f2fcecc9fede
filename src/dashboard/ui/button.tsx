import { LoaderCircle, type LucideIcon } from 'lucide-react';
import type { ComponentProps } from 'react';
import { classes } from './classes.ts';

const PAGE_READS = {
  plain: 'border-edge/60 bg-surface text-ink hover:bg-sunken',
  primary: 'border-transparent bg-ink text-paper hover:bg-ink/85',
  /** For what a waiting agent needs from a person. */
  brass: 'border-transparent bg-brass text-hull hover:bg-brass/85',
  danger: 'border-transparent bg-bad text-surface hover:bg-bad/85',
  quiet: 'border-transparent text-muted hover:bg-ink/8 hover:text-ink',
};

const SIZES = {
  small: 'h-7 px-2 text-xs pointer-coarse:h-9 pointer-coarse:px-3',
  medium: 'h-8 px-3 pointer-coarse:h-10',
  large: 'h-11 px-4 text-base',
  square: 'size-8 pointer-coarse:size-10',
};

interface Style {
  look?: keyof typeof PAGE_READS;
  size?: keyof typeof SIZES;
}

/** For a link that should look like a button. */
export function buttonClasses({ look = 'plain', size = 'medium' }: Style = {}): string {
  return classes(
    'inline-flex shrink-0 items-center justify-center gap-1.5 whitespace-nowrap rounded border font-semibold',
    'disabled:pointer-events-none disabled:opacity-45 aria-pressed:bg-sea-wash aria-pressed:text-sea',
    'motion-safe:transition-colors',
    PAGE_READS[look],
    SIZES[size],
  );
}

export type ButtonProps = ComponentProps<'button'> & Style & { icon?: LucideIcon; busy?: boolean };

export function Button({ look, size, icon: Icon, busy, className, children, onClick, ...rest }: ButtonProps) {
  return (
    <button
      type="button"
      className={classes(buttonClasses({ look, size }), className)}
      // Disabling a busy button would throw the keyboard's focus away.
      aria-disabled={busy || undefined}
      onClick={busy ? (event) => event.preventDefault() : onClick}
      {...rest}
    >
      {busy ? <LoaderCircle className="animate-spin" /> : Icon && <Icon />}
      {children}
    </button>
  );
}

export function IconButton({ label, ...rest }: ButtonProps & { label: string; icon: LucideIcon }) {
  return <Button look="quiet" size="square" aria-label={label} title={label} {...rest} />;
}
