import { Ellipsis, Moon, Play, RotateCw, Trash2 } from 'lucide-react';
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
import { useHasRole } from '../../shell/signed-in.tsx';
import { IconButton } from '../../ui/button.tsx';
import { Confirm } from '../../ui/confirm.tsx';
import { Menu, MenuItem, MenuRule } from '../../ui/menu.tsx';
import { isAwake } from './health.tsx';

type Change = typeof startBrowser | typeof stopBrowser | typeof restartBrowser;

/** Start, stop, restart and remove, for whoever may. */
export function BrowserMenu({ browser, onRemoved }: { browser: BrowserView; onRemoved?(): unknown }) {
  const input = { params: { id: browser.id } };
  const change = useChange((endpoint: Change) => call(endpoint, input));
  const [removing, setRemoving] = useState(false);
  if (!useHasRole('operator') || browser.access !== 'own') return null;

  const awake = isAwake(browser);
  return (
    <>
      <Menu trigger={<IconButton label={`Actions for ${browser.name}`} icon={Ellipsis} busy={change.isPending} />}>
        <MenuItem icon={awake ? RotateCw : Play} onSelect={() => change.mutate(awake ? restartBrowser : startBrowser)}>
          {awake ? 'Restart' : 'Start'}
        </MenuItem>
        {/* Stopping a one-off browser removes it, so it is offered under that name alone. */}
        {awake && browser.persistent && (
          <MenuItem icon={Moon} onSelect={() => change.mutate(stopBrowser)}>
            Stop
          </MenuItem>
        )}
        <MenuRule />
        <MenuItem icon={Trash2} danger onSelect={() => setRemoving(true)}>
          Remove
        </MenuItem>
      </Menu>
      {removing && (
        <Confirm
          verb="Remove"
          subject={browser.name}
          run={() => call(removeBrowser, input).then(onRemoved)}
          onClose={() => setRemoving(false)}
        >
          Its logins, tabs and files are deleted for good. The audit log keeps what it did.
        </Confirm>
      )}
    </>
  );
}
