import { Copy, ListFilter, Moon, Play, RotateCw } from 'lucide-react';
import { useState } from 'react';
import {
  type BrowserView,
  removeBrowser,
  restartBrowser,
  startBrowser,
  stopBrowser,
} from '../../../protocol/api/browsers.ts';
import { call } from '../../api/client.ts';
import { useChange } from '../../api/queries.ts';
import { useHasRole, useMe } from '../../shell/signed-in.tsx';
import { ActionsMenu } from '../../ui/actions-menu.tsx';
import { MenuItem } from '../../ui/menu.tsx';
import { CopyDialog, useCopy } from './copy-browser.tsx';
import { isAwake } from './health.tsx';

type Change = typeof startBrowser | typeof stopBrowser | typeof restartBrowser;

/** Start, stop, restart, copy and remove, for whoever may. */
export function BrowserMenu({ browser, onRemoved }: { browser: BrowserView; onRemoved?(): unknown }) {
  const input = { params: { id: browser.id } };
  const change = useChange((endpoint: Change) => call(endpoint, input));
  const copy = useCopy(browser);
  const [choosingSites, setChoosingSites] = useState(false);
  const mine = browser.owner.id === useMe().id;
  if (!useHasRole('operator') || browser.access !== 'own') return null;

  const awake = isAwake(browser);
  const whose = mine ? 'your' : `${browser.owner.display_name}'s`;
  const afterwards = browser.is_default ? ` Agents that name no browser then get a new one, signed in nowhere.` : '';
  return (
    <>
      <ActionsMenu
        subject={mine ? browser.name : `${whose} ${browser.name}`}
        removeTitle={`Remove ${whose} browser ${browser.name}?`}
        busy={change.isPending || copy.isPending}
        remove={() => call(removeBrowser, input).then(onRemoved)}
        warning={`Its logins, tabs and files are deleted for good.${afterwards} The audit log keeps what it did.`}
      >
        <MenuItem icon={awake ? RotateCw : Play} onSelect={() => change.mutate(awake ? restartBrowser : startBrowser)}>
          {awake ? 'Restart' : 'Start'}
        </MenuItem>
        {/* Stopping a one-off browser removes it, so it is offered under that name alone. */}
        {awake && browser.persistent && (
          <MenuItem icon={Moon} onSelect={() => change.mutate(stopBrowser)}>
            Stop
          </MenuItem>
        )}
        {mine && (
          <>
            <MenuItem icon={Copy} onSelect={() => copy.mutate({ ...input, body: {} })}>
              Copy
            </MenuItem>
            <MenuItem icon={ListFilter} onSelect={() => setChoosingSites(true)}>
              Copy some sites
            </MenuItem>
          </>
        )}
      </ActionsMenu>
      {choosingSites && <CopyDialog browser={browser} onClose={() => setChoosingSites(false)} />}
    </>
  );
}
