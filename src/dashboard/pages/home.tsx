import { Link } from '@tanstack/react-router';
import { CircleAlert, Monitor, MonitorOff, Moon } from 'lucide-react';
import { type BrowserView, listBrowsers } from '../../protocol/api/browsers.ts';
import { getLiveThumbnail, listDesktops } from '../../protocol/api/screens.ts';
import { urlOf } from '../api/client.ts';
import { useList } from '../api/queries.ts';
import { useHasRole, useMe } from '../shell/signed-in.tsx';
import { Badge } from '../ui/badge.tsx';
import { buttonClasses } from '../ui/button.tsx';
import { classes } from '../ui/classes.ts';
import { Listed } from '../ui/loaded.tsx';
import { Notice } from '../ui/notice.tsx';
import { Page, Section } from '../ui/page.tsx';
import { Relative, useTick } from '../ui/time.tsx';
import { BrowserMenu } from './browser/browser-menu.tsx';
import { Health, isAwake, Traits } from './browser/health.tsx';
import { NewBrowserButton } from './browser/new-browser.tsx';
import { hasScreen } from './browser/no-screen.tsx';
import { Picture } from './browser/picture.tsx';
import { ConnectGuide, useConnectPromise } from './connect.tsx';
import { useDecidableRequests } from './requests/waiting.ts';
import { WaitingList } from './requests/waiting-list.tsx';

const THUMBNAIL_MS = 2000;
const HEALTH_MS = 5000;

function Thumbnail({ browser }: { browser: BrowserView }) {
  const tick = useTick(hasScreen(browser) ? THUMBNAIL_MS : undefined);
  const src = `${urlOf(getLiveThumbnail, { params: { id: browser.id } })}&at=${tick}`;
  const stopped = !isAwake(browser);
  const Icon = stopped ? (browser.state === 'failed' ? CircleAlert : Moon) : MonitorOff;
  const reason = stopped ? browser.state_reason : browser.headless && 'A headless browser has no screen.';
  return (
    <div className="relative aspect-16/10 overflow-hidden rounded-t-[5px] border-b bg-deep">
      {!browser.headless && (
        <Picture
          src={src}
          alt=""
          className={classes('size-full object-cover object-top', stopped && 'opacity-15 blur-xs')}
        />
      )}
      {reason && (
        <p className="absolute inset-0 flex flex-col items-center justify-center gap-2 p-4 text-center text-foam">
          <Icon className="size-5 text-mist" />
          <span className="foreign line-clamp-4">{reason}</span>
        </p>
      )}
    </div>
  );
}

function BrowserCard({ browser, waiting }: { browser: BrowserView; waiting: boolean }) {
  const mine = browser.owner.id === useMe().id;
  return (
    <li className={classes('card relative', waiting ? 'border-brass ring-1 ring-brass' : 'hover:border-edge')}>
      <Thumbnail browser={browser} />
      <div className="flex items-center gap-2 py-2.5 pr-1.5 pl-3">
        <div className="min-w-0 flex-1">
          <div className="flex items-center gap-2">
            <Link
              to="/browsers/$id"
              params={{ id: browser.id }}
              className="truncate font-bold text-base after:absolute after:inset-0"
            >
              {browser.name}
            </Link>
            <Traits browser={browser} />
            {waiting && <Badge tone="warn">Waiting for you</Badge>}
          </div>
          <p className="flex flex-wrap gap-x-3 text-muted text-xs/5">
            <Health browser={browser} />
            <span>
              Used <Relative at={browser.last_used_at} />
            </span>
            {!mine && <span className="foreign">Shared by {browser.owner.display_name}</span>}
          </p>
        </div>
        <div className="relative has-aria-expanded:z-10">
          <BrowserMenu browser={browser} />
        </div>
      </div>
    </li>
  );
}

function Desktops() {
  const desktops = useList(listDesktops, { query: { limit: 500 } }).data;
  if (!desktops?.length) return null;
  return (
    <Section title="Desktops">
      <div className="flex flex-wrap gap-2">
        {desktops.map(({ name }) => (
          <Link key={name} to="/desktops/$name" params={{ name }} className={buttonClasses()}>
            <Monitor /> {name}
          </Link>
        ))}
      </div>
    </Section>
  );
}

export function HomePage() {
  const browsers = useList(listBrowsers, { query: { limit: 48 } }, { every: HEALTH_MS });
  const waiting = useDecidableRequests() ?? [];
  const operator = useHasRole('operator');
  const promise = useConnectPromise();
  const none = browsers.data?.length === 0;
  const guide = (
    <>
      {!operator && (
        <Notice tone="info" title="Nothing is shared with you yet">
          As a viewer, you can watch the browsers that others share with you. Your agents can read one only if its owner
          also shares it with your read-only tokens.
        </Notice>
      )}
      <ConnectGuide />
    </>
  );
  return (
    <Page
      title={none ? 'Connect your first agent' : 'Browsers'}
      about={none && promise}
      actions={operator && <NewBrowserButton look={none ? 'plain' : 'primary'} />}
    >
      <WaitingList />
      <Listed list={browsers} empty={guide}>
        {(items) => (
          <ul aria-label="Browsers" className="grid grid-cols-1 gap-4 sm:grid-cols-2 lg:grid-cols-3">
            {items.map((browser) => (
              <BrowserCard
                key={browser.id}
                browser={browser}
                waiting={waiting.some((request) => request.browser_id === browser.id)}
              />
            ))}
          </ul>
        )}
      </Listed>
      <Desktops />
    </Page>
  );
}
