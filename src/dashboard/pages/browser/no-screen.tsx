import { CircleAlert, History, LoaderCircle, MonitorOff, Moon, Play } from 'lucide-react';
import { type BrowserView, startBrowser } from '../../../protocol/api/browsers.ts';
import { getLiveThumbnail } from '../../../protocol/api/screens.ts';
import { urlOf } from '../../api/client.ts';
import { useAction } from '../../api/queries.ts';
import { Curtain } from '../../screen/stage.tsx';
import { useHasRole } from '../../shell/signed-in.tsx';
import { Button } from '../../ui/button.tsx';
import { humanize } from '../../ui/format.ts';
import { Picture } from './picture.tsx';

export function hasScreen(browser: BrowserView): boolean {
  return browser.state === 'running' && !browser.headless;
}

/** Says why a browser has no live screen, and what can be done. `onReplay` is absent when no pictures were kept. */
export function NoScreen({ browser, onReplay }: { browser: BrowserView; onReplay: (() => void) | undefined }) {
  const params = { id: browser.id };
  const start = useAction(startBrowser);
  const mayStart = useHasRole('operator') && browser.access !== 'watch';

  if (browser.state === 'starting' || browser.state === 'stopping') {
    return <Curtain icon={LoaderCircle} title={humanize(browser.state)} />;
  }
  if (browser.state === 'running') {
    return (
      <Curtain icon={MonitorOff} title="A headless browser has no screen">
        <p className="text-mist">To watch it, change Display under Settings and restart it.</p>
      </Curtain>
    );
  }
  const failed = browser.state === 'failed';
  return (
    <>
      {onReplay && (
        <Picture
          src={urlOf(getLiveThumbnail, { params })}
          alt=""
          className="absolute inset-0 size-full object-contain"
        />
      )}
      <Curtain icon={failed ? CircleAlert : Moon} title={failed ? 'This browser has failed' : 'This browser is asleep'}>
        <p className="foreign line-clamp-4 max-w-lg text-mist" title={browser.state_reason ?? undefined}>
          {browser.state_reason} {!failed && "An agent's next call wakes it, with its logins and tabs."}
        </p>
        <div className="mt-1 flex gap-2">
          {mayStart && (
            <Button icon={Play} busy={start.isPending} onClick={() => start.mutate({ params })}>
              {failed ? 'Try again' : 'Wake it'}
            </Button>
          )}
          {onReplay && (
            <Button icon={History} onClick={onReplay}>
              Replay
            </Button>
          )}
        </div>
      </Curtain>
    </>
  );
}
