import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { useEffect, useId, useState } from 'react';
import { previewRule, type RuleDraft } from '../../../protocol/api/rules.ts';
import { call } from '../../api/client.ts';
import { plural } from '../../ui/format.ts';
import { Relative } from '../../ui/time.tsx';

const TYPING_PAUSE_MS = 300;
const SHOWN = 5;

function useDebounced(text: string): string {
  const [settled, setSettled] = useState(text);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(text), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [text]);
  return settled;
}

/** Which recent steps the rule in the form would have caught. */
export function Preview({ draft, verb }: { draft: RuleDraft; verb: 'held' | 'stopped' }) {
  const id = useId();
  const json = useDebounced(JSON.stringify(draft));
  const body = previewRule.body.safeParse(JSON.parse(json)).data;
  const { data, error } = useQuery({
    queryKey: [previewRule.path, json],
    queryFn: ({ signal }) => body && call(previewRule, { body }, signal),
    enabled: body !== undefined,
    placeholderData: keepPreviousData,
  });
  const found = body && !error ? data : undefined;

  function summary(): string {
    if (!body) return 'Complete the rule to try it on recent steps.';
    if (error) return error.message;
    if (!found) return 'Trying it on recent steps…';
    if (found.examined === 0) return 'There are no recent steps to try it on.';
    return `It would have ${verb} ${found.matched || 'none'} of the last ${plural(found.examined, 'step')}.`;
  }

  return (
    <section aria-labelledby={id} className="rounded bg-sunken p-3">
      <p id={id} role="status" className="font-semibold">
        {summary()}
      </p>
      {found && found.matched > 0 && (
        <ul className="mt-1.5 flex flex-col gap-1.5">
          {found.items.slice(0, SHOWN).map(({ entry, request }) => (
            <li key={entry.id} className="flex items-baseline justify-between gap-3">
              <span className="min-w-0">
                <span className="foreign line-clamp-2">{entry.summary}</span>
                {request && <code className="foreign line-clamp-1 text-muted text-xs">{request}</code>}
              </span>
              <span className="shrink-0 text-muted text-xs">
                <Relative at={entry.at} />
              </span>
            </li>
          ))}
          {found.matched > SHOWN && <li className="text-muted">and {found.matched - SHOWN} more</li>}
        </ul>
      )}
    </section>
  );
}
