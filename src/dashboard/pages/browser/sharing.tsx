import { Users, X } from 'lucide-react';
import { useState } from 'react';
import {
  type BrowserView,
  listShares,
  type Share,
  shareBrowser,
  shareLevelSchema,
  unshareBrowser,
} from '../../../protocol/api/browsers.ts';
import { call } from '../../api/client.ts';
import { useAction, useList } from '../../api/queries.ts';
import { Button, IconButton } from '../../ui/button.tsx';
import { Confirm } from '../../ui/confirm.tsx';
import { Checkbox, Form, Select, TextField, type Values } from '../../ui/form.tsx';
import { Listed } from '../../ui/loaded.tsx';
import { Empty } from '../../ui/page.tsx';
import { PersonName } from '../person-name.tsx';

type Terms = Pick<Share, 'level' | 'read_only_tokens'>;

const LEVELS = (
  <>
    <option value="watch">Watch</option>
    <option value="control">Control</option>
  </>
);

/** The question before a change to a share, and what follows from it. */
function describeChange(share: Share, { level, read_only_tokens }: Terms, browser: string) {
  const name = share.account_display_name;
  if (level !== share.level) {
    return level === 'control'
      ? [
          `Let ${name} control ${browser}?`,
          'They can then use every site that it is signed in to, and decide its requests.',
        ]
      : [
          `Let ${name} only watch ${browser}?`,
          'They can no longer take the wheel, fetch files or decide its requests.',
        ];
  }
  return read_only_tokens
    ? [
        `Let ${name}'s read-only tokens read ${browser}?`,
        'Their agents can then read its pages, but cannot act on them.',
      ]
    : [`Stop ${name}'s tokens from reading ${browser}?`, 'Their agents are cut off within seconds.'];
}

function ShareRow({ browser, share }: { browser: BrowserView; share: Share }) {
  const { account_display_name: name, level, read_only_tokens } = share;
  const params = { id: browser.id, account: share.account_id };
  const unshare = useAction(unshareBrowser);
  const [wanted, setWanted] = useState<{ terms: Terms; words: string[] }>();
  function ask(change: Partial<Terms>): void {
    const terms = { level, read_only_tokens, ...change };
    setWanted({ terms, words: describeChange(share, terms, browser.name) });
  }
  return (
    <li className="flex flex-col gap-1 py-2 pr-2 pl-4">
      <div className="flex items-center gap-2">
        <span className="min-w-0 flex-1">
          <PersonName name={share.account_name} displayName={name} />
        </span>
        <Select
          bare
          label={`What ${name} may do`}
          value={level}
          onChange={({ target }) => ask({ level: shareLevelSchema.parse(target.value) })}
        >
          {LEVELS}
        </Select>
        <IconButton
          label={`Stop sharing with ${name}`}
          icon={X}
          busy={unshare.isPending}
          onClick={() => unshare.mutate({ params })}
        />
      </div>
      <Checkbox
        label={`${name}'s read-only tokens too`}
        checked={read_only_tokens}
        onChange={({ target }) => ask({ read_only_tokens: target.checked })}
      />
      {wanted && (
        <Confirm
          verb="Change"
          subject={name}
          title={wanted.words[0]}
          look="primary"
          run={() => call(shareBrowser, { params, body: wanted.terms })}
          onClose={() => setWanted(undefined)}
        >
          {wanted.words[1]}
        </Confirm>
      )}
    </li>
  );
}

export function SharingPanel({ browser }: { browser: BrowserView }) {
  const { id } = browser;
  const shares = useList(listShares, { params: { id } });
  const share = useAction(shareBrowser, { inline: true });
  function submit(values: Values, form: HTMLFormElement): void {
    const params = { id, account: values.text('account').trim() };
    const body = {
      level: shareLevelSchema.parse(values.text('level')),
      read_only_tokens: values.checked('read_only_tokens'),
    };
    share.mutate({ params, body }, { onSuccess: () => form.reset() });
  }
  const footer = (
    <Button type="submit" look="primary" className="self-start" busy={share.isPending}>
      Share
    </Button>
  );

  return (
    <>
      <p className="text-muted">
        Those who watch see the screen and the timeline. Those who control can also fetch files and take the wheel, with
        every site that this browser is signed in to.
      </p>
      <Form error={share.error} footer={footer} onSubmit={submit}>
        <div className="flex items-start gap-2">
          <TextField name="account" label="Account" required placeholder="Username or email" className="flex-1" />
          <Select name="level" label="May">
            {LEVELS}
          </Select>
        </div>
        <Checkbox
          name="read_only_tokens"
          label="Their read-only tokens too"
          hint="Their agents can then read its pages, but cannot act on them or take its logins."
        />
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
            {items.map((item) => (
              <ShareRow key={item.account_id} browser={browser} share={item} />
            ))}
          </ul>
        )}
      </Listed>
    </>
  );
}
