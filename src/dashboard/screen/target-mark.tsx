import type { Intent } from '../../protocol/intent.ts';
import type { Size } from './use-connection.ts';

export interface Mark {
  id: string;
  name: string;
  box: NonNullable<NonNullable<Intent['target']>['box']>;
}

/** Frames the target of an approval, and dims the rest of the screen. */
export function TargetMark({ mark, screen }: { mark: Mark; screen: Size }) {
  const { x, y, width, height } = mark.box;
  const across = (pixels: number) => `${(100 * pixels) / screen.width}%`;
  const down = (pixels: number) => `${(100 * pixels) / screen.height}%`;
  return (
    <div
      role="img"
      aria-label={`The target on the screen: ${mark.name}`}
      className="pointer-events-none absolute rounded-sm shadow-[0_0_0_3px_var(--color-hull),0_0_0_200vmax_rgb(8_17_26/0.14)] outline-3 outline-brass outline-offset-3"
      style={{ left: across(x), top: down(y), width: across(width), height: down(height) }}
    />
  );
}
