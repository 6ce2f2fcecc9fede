import type { JournalEntry } from '../../../protocol/api/journal.ts';
import { callDetailsSchema } from '../../../protocol/call-details.ts';
import { humanize, unmask } from '../../ui/format.ts';
import { Facts } from '../../ui/page.tsx';
import { asFacts } from '../values.ts';

/** Ids and what the hub keeps for its own use. The audit log shows them. */
const INTERNAL = /_id$|^(amounts_to|other_intents|raw_access|effect|epoch|generation|screen|sent|arguments)$/;
const LABELS: Record<string, string> = { url: 'Address', page_url: 'Page' };

/** What the journal has kept about one step. */
export function StepFacts({ entry }: { entry: JournalEntry }) {
  const call = entry.kind === 'call' ? callDetailsSchema.safeParse(entry.details).data : undefined;
  const facts = Object.entries(asFacts({ ...call?.arguments, ...entry.details }))
    .filter(([name, value]) => !INTERNAL.test(name) && value !== '[]')
    .map(([name, value]) => [LABELS[name] ?? humanize(name), value]);
  const sent = call?.sent?.map(({ method, url }) => unmask(`${method} ${url}`)).join('\n');
  const others = call?.other_intents?.map(({ summary }) => unmask(summary)).join('\n');
  return (
    <Facts
      facts={{
        Tool: call && <code>{entry.action}</code>,
        ...Object.fromEntries(facts),
        'Also in this call': others && <span className="whitespace-pre-line">{others}</span>,
        Requests: sent && <code className="whitespace-pre-line">{sent}</code>,
      }}
    />
  );
}
