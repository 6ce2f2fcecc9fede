import { Eye, History, Lock, Monitor, ShipWheel } from 'lucide-react';
import { useEffect, useId, useState } from 'react';
import { decideRequest, type RequestView } from '../../../protocol/api/requests.ts';
import { describeRule } from '../../../protocol/rule-label.ts';
import { useAction } from '../../api/queries.ts';
import type { Wheel } from '../../screen/use-wheel.ts';
import { Badge } from '../../ui/badge.tsx';
import { Button } from '../../ui/button.tsx';
import { classes } from '../../ui/classes.ts';
import { Code } from '../../ui/copy.tsx';
import { TextField } from '../../ui/form.tsx';
import { unmask } from '../../ui/format.ts';
import { Failure } from '../../ui/notice.tsx';
import { Facts } from '../../ui/page.tsx';
import { Relative } from '../../ui/time.tsx';
import { asFacts } from '../values.ts';
import { ANSWERS, headingOf, KINDS, outcomeOf } from './wording.ts';

/** A card takes no answer for this long, so that a click meant for the one that it replaced cannot approve it. */
const GLANCE_MS = 600;

/** The host stands out and the rest recedes, because the host is what a look-alike address gets wrong. */
function Address({ url }: { url: string }) {
  const parsed = URL.canParse(url) ? new URL(url) : undefined;
  if (!parsed?.host) return <code>{url}</code>;
  return (
    <code className="line-clamp-3 text-muted" title={url}>
      {parsed.protocol}
      {'//'}
      <strong className="text-ink">{parsed.host}</strong>
      {parsed.pathname + parsed.search}
    </code>
  );
}

function Content({ text, concealed }: { text: string; concealed: boolean | undefined }) {
  const [shown, setShown] = useState(false);
  const content = <Code className="border">{unmask(text)}</Code>;
  if (!concealed) return content;
  return (
    <>
      <div className="flex items-center justify-between gap-3">
        <p className="text-muted">What it would put in may be a secret.</p>
        <Button size="small" icon={Eye} aria-expanded={shown} onClick={() => setShown(!shown)}>
          {shown ? 'Hide it' : 'Show it'}
        </Button>
      </div>
      {shown && content}
    </>
  );
}

function Answers({ request, wheel }: { request: RequestView; wheel: Wheel | undefined }) {
  const [note, setNote] = useState('');
  const action = useAction(decideRequest, { inline: true });
  const [readable, setReadable] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setReadable(true), GLANCE_MS);
    return () => clearTimeout(timer);
  }, []);
  const answer = (decision: 'approve' | 'deny') => ({
    size: 'large' as const,
    disabled: !readable,
    busy: action.isPending && action.variables.body.decision === decision,
    onClick: () => action.mutate({ params: { id: request.id }, body: { decision, note: note.trim() || undefined } }),
  });
  const { yes, no } = ANSWERS[request.kind];
  const handoff = request.kind === 'handoff' ? wheel : undefined;
  if (handoff?.status?.controller?.you) return <p className="font-semibold">Do it on the screen, then hand back.</p>;

  return (
    <>
      <TextField
        bare
        label="Note for the agent"
        placeholder="Add a note for whoever asked"
        autoCapitalize="sentences"
        maxLength={2000}
        value={note}
        onChange={(event) => setNote(event.target.value)}
      />
      {action.error && <Failure error={action.error} />}
      <div className="grid grid-cols-[2fr_3fr] gap-2">
        <Button {...answer('deny')}>{no}</Button>
        {handoff ? (
          <Button
            look="brass"
            size="large"
            icon={ShipWheel}
            busy={handoff.taking}
            onClick={() => handoff.take({ private: request.private })}
          >
            Take the wheel
          </Button>
        ) : (
          <Button look="brass" {...answer('approve')}>
            {yes}
          </Button>
        )}
      </div>
    </>
  );
}

interface RequestCardProps {
  request: RequestView;
  /** With it, a handoff can be taken up from the card. */
  wheel?: Wheel;
  /** The browser has been used since the agent asked. */
  overtaken?: boolean;
  /** Given while the screen shows another page than the request's. The card then offers this in place of its answers. */
  onShowPage?(): void;
  /** Its place in a list. Moving to another makes it wait for a glance again. */
  place?: number;
}

export function RequestCard({ request, wheel, overtaken, onShowPage, place }: RequestCardProps) {
  const id = useId();
  const { intent, tool } = request;
  const pending = request.state === 'pending';
  const onScreen = intent?.target?.box !== undefined;
  const outcome = outcomeOf(request);
  const isHeldRequest = tool === 'request';
  // A held request's summary is `Send METHOD ADDRESS`, and its address is shown below.
  const headline = isHeldRequest ? request.summary.replace(/^Send (\S+) .*/s, 'Send this $1 request') : request.summary;
  const call = tool && !isHeldRequest && <Facts facts={{ tool: <code>{tool}</code>, ...asFacts(request.arguments) }} />;

  return (
    <section
      aria-labelledby={id}
      className={classes(
        'flex flex-col gap-2.5 rounded-md border p-3.5',
        pending ? 'border-brass bg-brass-wash' : 'bg-surface',
      )}
    >
      <div className="flex items-start justify-between gap-3">
        <h2 id={id} className={classes('foreign font-semibold', pending ? 'text-brass-ink' : 'text-muted')}>
          {pending ? headingOf(request) : `${KINDS[request.kind]} for ${request.credential_name}`}
        </h2>
        <span role="status" className="shrink-0 text-muted text-xs/5">
          {pending ? <Relative at={request.created_at} /> : <Badge tone={outcome.tone}>{outcome.label}</Badge>}
        </span>
      </div>
      <p className={classes('foreign whitespace-pre-line font-bold', pending && headline.length < 140 && 'text-lg/6')}>
        {unmask(headline)}
      </p>
      {intent?.url && (
        <Facts
          facts={{
            [isHeldRequest ? 'To' : intent.pageUrl ? 'Frame' : 'At']: <Address url={intent.url} />,
            [isHeldRequest ? 'From' : 'Page']: intent.pageUrl && <Address url={intent.pageUrl} />,
          }}
        />
      )}
      {/* With no target to see on a screen, the arguments are all that a person has to go by. */}
      {!onScreen && call}
      {request.content && <Content key={request.id} text={request.content} concealed={intent?.concealed} />}
      {pending && request.kind === 'handoff' && request.private && (
        <p className="flex gap-2 text-muted">
          <Lock className="mt-0.5" /> While you drive, the agent cannot see the screen or what you type.
        </p>
      )}
      {pending && overtaken && onScreen && (
        <p className="flex gap-2 text-muted">
          <History className="mt-0.5" /> The browser has been used since, so the target is not marked. An approval holds
          only if the target is unchanged.
        </p>
      )}
      <details open={!request.browser_id} className="text-xs">
        <summary className="py-1 text-muted">Details</summary>
        <div className="mt-1 flex flex-col gap-2">
          {onScreen && call}
          <Facts
            facts={{
              'Held by': intent?.rule !== undefined && describeRule(intent.rule),
              Account: request.account_name,
              Asked: <Relative at={request.created_at} />,
              Expires: pending && <Relative at={request.expires_at} />,
              'Decided by': request.decided_by_display_name,
              Note: request.note,
            }}
          />
        </div>
      </details>
      {pending && request.can_decide && !onShowPage && <Answers key={place} request={request} wheel={wheel} />}
      {pending && request.can_decide && onShowPage && (
        <>
          <p className="text-muted">The screen does not show the page that this is about.</p>
          <Button size="large" icon={Monitor} onClick={onShowPage}>
            Show that page to decide
          </Button>
        </>
      )}
      {pending && !request.can_decide && (
        <p className="text-muted">You can see this request, but it is not yours to decide.</p>
      )}
    </section>
  );
}
