import { Plus, ShieldQuestion } from 'lucide-react';
import { useState } from 'react';
import { listPolicySetting, listRules, type RuleView, removeRule } from '../../../protocol/api/rules.ts';
import { call } from '../../api/client.ts';
import { useApi, useList } from '../../api/queries.ts';
import { useHasRole, useMe } from '../../shell/signed-in.tsx';
import { Badge } from '../../ui/badge.tsx';
import { Button } from '../../ui/button.tsx';
import { ConfirmButton } from '../../ui/confirm.tsx';
import { humanize } from '../../ui/format.ts';
import { Listed } from '../../ui/loaded.tsx';
import { Empty, Facts, Page, Section } from '../../ui/page.tsx';
import { type Column, Table } from '../../ui/table.tsx';
import { Relative } from '../../ui/time.tsx';
import { BLANK_DRAFTS, type Draft, STARTING_POINTS } from './drafts.ts';
import { RuleDialog } from './rule-dialog.tsx';
import { DECISIONS, describeConditions } from './wording.ts';

function Scope({ rule: { owner, browser } }: { rule: RuleView }) {
  const mine = owner?.id === useMe().id;
  if (!owner) return "Everyone's browsers";
  if (browser) return `Only ${mine ? '' : `${owner.name}'s `}${browser.name}`;
  return mine ? 'All of my browsers' : `All of ${owner.name}'s browsers`;
}

const COLUMNS: Column<RuleView>[] = [
  {
    title: 'Rule',
    cell: (rule) => (
      <>
        <span className="foreign block font-semibold">{rule.name}</span>
        <span className="foreign block text-muted">{describeConditions(rule)}</span>
      </>
    ),
  },
  { title: 'In', cell: (rule) => <Scope rule={rule} /> },
  {
    title: 'Then',
    cell: ({ decision }) => <Badge tone={decision === 'ask' ? 'warn' : 'bad'}>{DECISIONS[decision]}</Badge>,
  },
  {
    title: 'Added',
    cell: ({ created_at, created_by }) => (
      <span className="whitespace-nowrap">
        <Relative at={created_at} /> by {created_by}
      </span>
    ),
  },
  {
    title: 'Actions',
    kind: 'actions',
    cell: (rule) =>
      rule.can_remove && (
        <ConfirmButton
          verb="Remove"
          subject={`the rule “${rule.name}”`}
          run={() => call(removeRule, { params: { id: rule.id } })}
        >
          <Scope rule={rule} />: agents will no longer be {rule.decision === 'ask' ? 'held' : 'stopped'} by it. What
          already waits for an approval stays waiting.
        </ConfirmButton>
      ),
  },
];

function PolicySetting() {
  const items = useApi(listPolicySetting, {}).data?.items ?? [];
  if (items.length === 0) return null;
  const rows = items.map((rule, index) => ({ number: index + 1, rule }));
  const factsOf = ({ decision: _, ...conditions }: (typeof items)[number]) =>
    Object.fromEntries(Object.entries(conditions).map(([key, values]) => [humanize(key), [values].flat().join(', ')]));
  return (
    <Section
      title="From the hub's settings"
      about="The first of these that matches decides, unless a rule above is stricter. To change them, edit the settings and restart the hub."
    >
      <Table
        label="Rules from the settings"
        rows={rows}
        keyOf={({ number }) => number}
        columns={[
          { title: 'Rule', cell: ({ number }) => <span className="font-semibold">Rule {number}</span> },
          {
            title: 'Matches',
            cell: ({ rule }) => (Object.keys(rule).length > 1 ? <Facts facts={factsOf(rule)} /> : 'Everything'),
          },
          { title: 'Then', cell: ({ rule }) => ({ ...DECISIONS, allow: 'Allow' })[String(rule.decision)] },
        ]}
      />
    </Section>
  );
}

export function RulesPage() {
  const rules = useList(listRules, { query: { limit: 100 } });
  const mayAdd = useHasRole('operator');
  const [form, setForm] = useState<{ title: string; drafts: Draft[] }>();
  const empty = (
    <Empty icon={ShieldQuestion} title="No rules have been added">
      {mayAdd
        ? "Pick a starting point below, or choose a step in a browser's timeline and press “Ask me before this”."
        : 'Adding one needs the operator role.'}
    </Empty>
  );

  return (
    <Page
      title="Rules"
      about="A rule makes agents wait for a person's approval before a step, or forbids the step. It takes effect at once, and no agent can change it. Where several match, the strictest wins."
      actions={
        mayAdd && (
          <Button look="primary" icon={Plus} onClick={() => setForm({ title: 'New rule', drafts: BLANK_DRAFTS })}>
            New rule
          </Button>
        )
      }
    >
      <Listed list={rules} empty={empty}>
        {(rows) => <Table label="Rules" rows={rows} keyOf={({ id }) => id} columns={COLUMNS} />}
      </Listed>
      {mayAdd && (
        <Section
          title="Starting points"
          about="They use English words. Change them to suit your sites before you add one."
        >
          <ul className="grid gap-3 sm:grid-cols-2 lg:grid-cols-4">
            {STARTING_POINTS.map(({ title, about, drafts }) => (
              <li key={title}>
                <button
                  type="button"
                  onClick={() => setForm({ title, drafts })}
                  className="card flex size-full flex-col p-3 text-left hover:bg-sunken"
                >
                  <span className="font-semibold">{title}</span>
                  <span className="text-muted">{about}</span>
                </button>
              </li>
            ))}
          </ul>
        </Section>
      )}
      {useHasRole('admin') && <PolicySetting />}
      {form && <RuleDialog {...form} onClose={() => setForm(undefined)} />}
    </Page>
  );
}
