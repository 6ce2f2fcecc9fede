import { useParams } from '@tanstack/react-router';
import { Stage } from '../screen/stage.tsx';
import { useWheel } from '../screen/use-wheel.ts';
import { Banners } from '../shell/shell.tsx';
import { SignedIn, useHasRole } from '../shell/signed-in.tsx';
import { useTitle } from '../ui/page.tsx';

function LoneScreen({ type }: { type: string }) {
  const wheel = useWheel(type);
  const name = wheel.status?.name ?? type;
  useTitle(name);
  return (
    <div data-fills-window className="flex min-h-0 flex-1 flex-col">
      <h1 className="sr-only">{name}</h1>
      <Stage wheel={wheel} mayForce={useHasRole('admin')} className="flex-1" />
    </div>
  );
}

/** One screen and nothing else, at `/api/vnc-proxy/{type}/vnc.html`. */
export function ViewerPage() {
  const { type } = useParams({ from: '/api/vnc-proxy/$type/vnc.html' });
  return (
    <SignedIn>
      <main className="flex h-dvh flex-col">
        <Banners />
        <LoneScreen type={type} />
      </main>
    </SignedIn>
  );
}

export function DesktopPage() {
  return <LoneScreen type={useParams({ from: '/shell/desktops/$name' }).name} />;
}
