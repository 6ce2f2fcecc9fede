import { type ChangeEvent, useState } from 'react';
import { type BrowserView, listBrowsers } from '../../../protocol/api/browsers.ts';
import { addRule, type NewRule, ON_REQUEST, type RuleDraft, removeRule } from '../../../protocol/api/rules.ts';
import { call } from '../../api/client.ts';
import { useAction, useList } from '../../api/queries.ts';
import { useHasRole, useMe } from '../../shell/signed-in.tsx';
import { FormDialog } from '../../ui/dialog.tsx';
import { Select, TextArea, TextField } from '../../ui/form.tsx';
import { showDone } from '../../ui/toasts.tsx';
import type { Draft } from './drafts.ts';
import { Preview } from './preview.tsx';
import { DECISIONS } from './wording.ts';

/** These act on no named element. */
const WITHOUT_TARGET = [ON_REQUEST, 'browser_navigate', 'browser_evaluate'];

const fieldsOf = ({ name, words, requests, sites }: Draft) => ({
  name,
  words: words.join('\n'),
  requests: requests.join('\n'),
  sites: sites.join(', '),
});

const split = (text: string, separator: RegExp) => text.split(separator).flatMap((value) => value.trim() || []);
const rowsFor = (text: string) => Math.min(7, text.split('\n').length + 1);

function ScopeOptions({ browser }: { browser: BrowserView | undefined }) {
  const me = useMe();
  const own = useList(listBrowsers, { query: { limit: 500 } }).data?.filter(({ owner }) => owner.id === me.id) ?? [];
  return (
    <>
      <option value="account">All of my browsers</option>
      {(browser ? [browser] : own).map(({ id, name, owner }) => (
        <option key={id} value={id}>
          Only {owner.id === me.id ? name : `${owner.name}'s ${name}`}
        </option>
      ))}
      {useHasRole('admin') && <option value="hub">Everyone's browsers</option>}
    </>
  );
}

interface RuleDialogProps {
  title: string;
  /** The first is chosen to begin with. */
  drafts: Draft[];
  /** The browser whose timeline the drafts come from. */
  browser?: BrowserView;
  onClose(): void;
}

export function RuleDialog({ title, drafts, browser, onClose }: RuleDialogProps) {
  const me = useMe();
  const [chosen, setChosen] = useState(0);
  // One set of fields for each draft, so that looking at another loses no edits.
  const [allFields, setAllFields] = useState(() => drafts.map(fieldsOf));
  const [where, setWhere] = useState(browser && browser.owner.id !== me.id ? browser.id : 'account');
  const [decision, setDecision] = useState<NewRule['decision']>('ask');
  const add = useAction(addRule, {
    inline: true,
    undo: ({ id }) => call(removeRule, { params: { id } }),
    onDone({ name }) {
      showDone(`The rule “${name}” is in effect.`);
      onClose();
    },
  });

  const [fields, action] = [allFields[chosen], drafts[chosen]?.action];
  if (!fields || !action) return null;
  const bound = (name: keyof typeof fields) => ({
    name,
    value: fields[name],
    onChange: ({ target }: ChangeEvent<HTMLInputElement | HTMLTextAreaElement>) =>
      setAllFields(allFields.with(chosen, { ...fields, [name]: target.value })),
  });
  const hasTarget = !WITHOUT_TARGET.includes(action) || drafts[chosen]?.words.length !== 0;
  const draft: RuleDraft = {
    action,
    words: split(fields.words, /[\n,;]/),
    requests: split(fields.requests, /\n|[,;]\s/),
    sites: split(fields.sites, /[,;]/),
    ...(where === 'account' || where === 'hub' ? { scope: where } : { scope: 'browser', browser_id: where }),
  };

  return (
    <FormDialog
      title={title}
      submit="Add the rule"
      action={add}
      onSubmit={() => add.mutate({ body: { ...draft, name: fields.name, decision } })}
      onClose={onClose}
    >
      {drafts.length > 1 && (
        <fieldset className="flex min-w-0 flex-col gap-1.5">
          <legend className="mb-1 font-semibold">What to catch</legend>
          {drafts.map(({ label }, index) => (
            <label key={label} className="flex gap-2 pointer-coarse:py-1">
              <input
                type="radio"
                name="draft"
                checked={index === chosen}
                onChange={() => setChosen(index)}
                className="mt-0.5 size-4 shrink-0 accent-sea"
              />
              <span className="foreign line-clamp-2">{label}</span>
            </label>
          ))}
        </fieldset>
      )}
      {action === ON_REQUEST && (
        <TextArea
          {...bound('requests')}
          label="Requests"
          rows={rowsFor(fields.requests)}
          spellCheck={false}
          placeholder="POST /checkout/*"
          hint="A method and a path on each line; * stands for any characters. What a page sends by itself counts too."
        />
      )}
      {hasTarget && (
        <TextArea
          {...bound('words')}
          label="On anything whose name contains"
          rows={rowsFor(fields.words)}
          hint="One on each line or with commas between, in any letter case; * stands for any characters. Empty means anything."
        />
      )}
      <TextField
        {...bound('sites')}
        label="Sites"
        placeholder="Any site"
        hint="Such as shop.example.com, with commas between. Each covers its subdomains."
      />
      <div className="grid gap-4 sm:grid-cols-2">
        <Select name="scope" label="In" value={where} onChange={({ target }) => setWhere(target.value)}>
          <ScopeOptions browser={browser} />
        </Select>
        <Select
          name="decision"
          label="Then"
          value={decision}
          onChange={({ target }) => setDecision(target.value === 'deny' ? 'deny' : 'ask')}
        >
          <option value="ask">{DECISIONS.ask}</option>
          <option value="deny">{DECISIONS.deny}</option>
        </Select>
      </div>
      <TextField {...bound('name')} label="Name of the rule" autoCapitalize="sentences" />
      <Preview draft={draft} verb={decision === 'ask' ? 'held' : 'stopped'} />
    </FormDialog>
  );
}
