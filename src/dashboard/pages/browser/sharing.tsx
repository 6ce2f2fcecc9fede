import { Users, X } from 'lucide-react';
import {
  type BrowserView,
  listShares,
  shareBrowser,
  shareLevelSchema,
  unshareBrowser,
} from '../../../protocol/api/browsers.ts';
import { useAction, useList } from '../../api/queries.ts';
import { Button, IconButton } from '../../ui/button.tsx';
import { Form, Select, TextField } from '../../ui/form.tsx';
import { Listed } from '../../ui/loaded.tsx';
import { Empty } from '../../ui/page.tsx';

const LEVELS = (
  <>
    <option value="watch">Watch</option>
    <option value="control">Control</option>
  </>
);

export function SharingPanel({ browser: { id } }: { browser: BrowserView }) {
  const shares = useList(listShares, { params: { id } });
  const share = useAction(shareBrowser, { inline: true });
  const unshare = useAction(unshareBrowser);
  const sharing = (account: string, level: string) => ({
    params: { id, account },
    body: { level: shareLevelSchema.parse(level) },
  });

  return (
    <>
      <p className="text-muted">
        Those who watch see the screen and the timeline. Those who control can also fetch files and take the wheel, with
        every site that this browser is signed in to.
      </p>
      <Form
        error={share.error}
        onSubmit={(values, form) =>
          share.mutate(sharing(values.text('account').trim(), values.text('level')), { onSuccess: () => form.reset() })
        }
      >
        <div className="flex items-end gap-2">
          <TextField name="account" label="Account" required pattern=".*\w.*" className="flex-1" />
          <Select name="level" label="May">
            {LEVELS}
          </Select>
          <Button type="submit" look="primary" busy={share.isPending}>
            Share
          </Button>
        </div>
      </Form>
      <Listed
        list={shares}
        empty={
          <Empty icon={Users} title="Not shared">
            Only its owner and admins can see it.
          </Empty>
        }
      >
        {(items) => (
          <ul aria-label="Shared with" className="-mx-4 divide-y border-y">
            {items.map(({ account_id, account_name, level }) => (
              <li key={account_id} className="flex items-center gap-2 py-2 pr-2 pl-4">
                <span className="foreign flex-1 font-semibold">{account_name}</span>
                <Select
                  bare
                  label={`What ${account_name} may do`}
                  value={level}
                  onChange={({ target }) => share.mutate(sharing(account_id, target.value))}
                >
                  {LEVELS}
                </Select>
                <IconButton
                  label={`Stop sharing with ${account_name}`}
                  icon={X}
                  onClick={() => unshare.mutate({ params: { id, account: account_id } })}
                />
              </li>
            ))}
          </ul>
        )}
      </Listed>
    </>
  );
}
