import { Link, Outlet, useLocation, useNavigate } from '@tanstack/react-router';
import { Bell, ChevronDown, LogOut, ShieldOff, Unplug, UserRound } from 'lucide-react';
import { getSystem } from '../../protocol/api/admin.ts';
import { signOut } from '../../protocol/api/sign-in.ts';
import { useLiveUpdates } from '../api/live.ts';
import { useAction, useApi } from '../api/queries.ts';
import { forgetSessionKey } from '../api/session-key.ts';
import { useDecidableRequests } from '../pages/requests/waiting.ts';
import { Menu, MenuItem, MenuRule } from '../ui/menu.tsx';
import { Logo } from './logo.tsx';
import { useAnnouncements, useNotificationPermission } from './notifications.ts';
import { SignedIn, useHasRole, useMe } from './signed-in.tsx';

const NAV_LINK =
  'flex h-10 shrink-0 items-center gap-1 border-transparent border-y-2 font-semibold text-mist -outline-offset-2 hover:text-foam aria-[current=page]:border-b-foam aria-[current=page]:text-foam md:h-12';

const BANNER = 'flex items-start justify-center gap-2 px-4 py-1.5 *:first:mt-0.5';

function leave(): void {
  forgetSessionKey();
  location.assign('/sign-in');
}

function Navigation() {
  const waiting = useDecidableRequests();
  useAnnouncements(waiting);
  const onScreen = useLocation({ select: ({ pathname }) => /^\/(browsers|desktops)\//.test(pathname) });
  const onRun = useLocation({ select: ({ pathname }) => pathname.startsWith('/runs/') });
  return (
    <nav aria-label="Main" className="flex flex-wrap gap-x-5 max-md:order-last max-md:w-full md:gap-x-6">
      <Link to="/" className={NAV_LINK} aria-current={onScreen ? 'page' : undefined}>
        Browsers
      </Link>
      <Link to="/requests" className={NAV_LINK}>
        Requests
        {waiting && waiting.length > 0 && (
          <span className="min-w-4.5 rounded-full bg-brass px-1 text-center font-bold text-hull text-xs/4.5">
            {waiting.length}
            <span className="sr-only"> waiting</span>
          </span>
        )}
      </Link>
      <Link to="/rules" className={NAV_LINK}>
        Rules
      </Link>
      <Link to="/routines" className={NAV_LINK} aria-current={onRun ? 'page' : undefined}>
        Routines
      </Link>
      <Link to="/connect" className={NAV_LINK}>
        Connect
      </Link>
      <Link to="/access" className={NAV_LINK}>
        Access
      </Link>
      <Link to="/ops" className={NAV_LINK}>
        Ops
      </Link>
      {useHasRole('admin') && (
        <Link to="/admin" className={NAV_LINK}>
          Admin
        </Link>
      )}
    </nav>
  );
}

function AccountMenu() {
  const { display_name: name } = useMe();
  const signingOut = useAction(signOut, { onDone: leave });
  const navigate = useNavigate();
  const { permission, ask } = useNotificationPermission();
  const button = 'flex h-9 min-w-0 items-center gap-1.5 rounded px-2 font-semibold text-mist hover:text-foam';
  return (
    <div className="-mr-2 ml-auto flex items-center">
      {permission === 'default' && (
        <button type="button" className={button} onClick={ask} title="Get a notification when an agent waits for you">
          <Bell />
          <span className="max-lg:sr-only">Notify me</span>
        </button>
      )}
      <Menu
        trigger={
          <button type="button" className={button}>
            <span className="max-w-28 truncate">{name}</span>
            <ChevronDown />
          </button>
        }
      >
        <MenuItem icon={UserRound} onSelect={() => navigate({ to: '/account' })}>
          Your account
        </MenuItem>
        <MenuRule />
        <MenuItem icon={LogOut} onSelect={() => signingOut.mutate({})}>
          Sign out
        </MenuItem>
      </Menu>
    </div>
  );
}

/** Warnings that appear on every page. */
export function Banners() {
  // The standalone viewer also opens with a token, which may not follow the journal.
  const reachable = useLiveUpdates(useMe().kind === 'person');
  const system = useApi(getSystem, {}).data;
  return (
    <>
      {system?.isolation.sandboxed === false && (
        <p className={`${BANNER} bg-bad text-surface`}>
          <ShieldOff />
          <span>
            <strong>Isolation is off.</strong>{' '}
            {system.runtime === 'local'
              ? "Browsers run with no sandbox, and can reach what the hub's user can."
              : "Chromium's own sandbox is off, so only its container holds a browser."}
          </span>
        </p>
      )}
      <div role="status">
        {!reachable && (
          <p className={`${BANNER} border-b bg-sunken`}>
            <Unplug />
            <span>
              <strong>The hub does not answer.</strong> Trying again; what you see may be out of date.
            </span>
          </p>
        )}
      </div>
    </>
  );
}

export function Shell() {
  return (
    <SignedIn>
      <div className="flex min-h-dvh flex-col lg:has-data-fills-window:h-dvh">
        <header>
          <a href="#content" className="sr-only z-50 bg-surface focus:not-sr-only focus:absolute focus:p-3">
            Skip to the content
          </a>
          <div className="flex flex-wrap items-center gap-x-8 bg-hull px-4 text-foam **:outline-foam max-md:pt-1 sm:px-6">
            <Link to="/" activeOptions={{ exact: true }}>
              <Logo />
            </Link>
            <Navigation />
            <AccountMenu />
          </div>
          <Banners />
        </header>
        <main id="content" className="flex min-h-0 flex-1 flex-col">
          <Outlet />
        </main>
      </div>
    </SignedIn>
  );
}
