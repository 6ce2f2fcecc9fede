import { Link } from '@tanstack/react-router';
import { ChevronRight, CircleHelp, ShieldQuestion, ShipWheel } from 'lucide-react';
import { buttonClasses } from '../../ui/button.tsx';
import { unmask } from '../../ui/format.ts';
import { Section } from '../../ui/page.tsx';
import { Relative } from '../../ui/time.tsx';
import { useWaitingRequests } from './waiting.ts';
import { headingOf } from './wording.ts';

const ICONS = { handoff: ShipWheel, question: CircleHelp, approval: ShieldQuestion };

/** Each links to its request and has no Approve button: nobody should approve without seeing the screen. */
export function WaitingList() {
  const waiting = useWaitingRequests().data;
  if (!waiting?.length) return null;
  const anyToDecide = waiting.some((request) => request.can_decide);
  return (
    <Section title={anyToDecide ? 'Waiting for you' : 'Waiting for someone else'}>
      <ul className="divide-y divide-brass/40 rounded-md border border-brass bg-brass-wash">
        {waiting.map((request) => {
          const Icon = ICONS[request.kind];
          return (
            <li key={request.id}>
              <Link
                to="/requests/$id"
                params={{ id: request.id }}
                className="flex items-center gap-3 p-3 hover:bg-brass/10"
              >
                <Icon className="size-5 text-brass-ink" />
                <span className="min-w-0 flex-1">
                  <span className="foreign line-clamp-2 font-bold">{unmask(request.summary)}</span>
                  <span className="foreign block text-muted text-xs">
                    {headingOf(request)}
                    {request.browser_name && ` in ${request.browser_name}`} · <Relative at={request.created_at} />
                  </span>
                </span>
                <span className={`${buttonClasses({ look: request.can_decide ? 'brass' : 'plain' })} max-sm:hidden`}>
                  {request.can_decide ? 'Review' : 'View'}
                </span>
                <ChevronRight className="sm:hidden" />
              </Link>
            </li>
          );
        })}
      </ul>
    </Section>
  );
}
