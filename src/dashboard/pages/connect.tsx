import { Link } from '@tanstack/react-router';
import { Check, KeyRound } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { getSystem } from '../../protocol/api/admin.ts';
import { CLIENTS, type Client, clientSnippet } from '../../protocol/client-snippets.ts';
import { useApi } from '../api/queries.ts';
import { useHasRole } from '../shell/signed-in.tsx';
import { Status } from '../ui/badge.tsx';
import { Button } from '../ui/button.tsx';
import { classes } from '../ui/classes.ts';
import { Code, Copyable, CopyButton } from '../ui/copy.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { Notice } from '../ui/notice.tsx';
import { Page, Section } from '../ui/page.tsx';
import { useGuideToken } from './use-guide-token.ts';

const FIRST_TASK = 'Use Wheelhouse to open example.com and tell me what the page says.';
const FIRST_READING_TASK = 'Use Wheelhouse to list the browsers, and tell me what their pages say.';

type Choice = Client | 'other';

function setUpFor(choice: Choice, url: string, token: string) {
  if (choice !== 'other') return clientSnippet(choice, { url, token });
  return {
    label: 'Other',
    instruction: 'Add a Streamable HTTP server with this address and header.',
    text: `${url}/mcp\nAuthorization: Bearer ${token}`,
  };
}

function Step({
  number,
  title,
  done,
  children,
}: {
  number: number;
  title: string;
  done?: boolean;
  children: ReactNode;
}) {
  return (
    <li className="grid grid-cols-[1.5rem_minmax(0,1fr)] gap-x-3 gap-y-2.5 p-4 sm:p-5">
      <span
        aria-hidden="true"
        className={classes(
          'flex size-6 items-center justify-center rounded-full font-bold text-xs',
          done ? 'bg-good text-surface' : 'bg-sunken',
        )}
      >
        {done ? <Check /> : number}
      </span>
      <h2 className="font-bold text-base">{title}</h2>
      <div className="col-span-2 flex flex-col gap-2.5 sm:col-start-2">{children}</div>
    </li>
  );
}

function Steps({ url }: { url: string }) {
  const [choice, setChoice] = useState<Choice>(CLIENTS[0]);
  const { issue, issued, connected, ended } = useGuideToken();
  const watching = issued !== undefined && !connected;
  const mayAct = useHasRole('operator');
  const setUp = setUpFor(choice, url, issued?.token ?? 'YOUR_TOKEN');

  return (
    <ol className="card divide-y">
      <Step number={1} title="Pick your client" done={issued !== undefined}>
        <div className="flex flex-wrap gap-1.5">
          {[...CLIENTS, 'other' as const].map((client) => (
            <Button key={client} aria-pressed={client === choice} onClick={() => setChoice(client)}>
              {setUpFor(client, url, '').label}
            </Button>
          ))}
        </div>
      </Step>
      <Step number={2} title="Give it a token" done={connected}>
        <p className="text-muted">{setUp.instruction}</p>
        {issued ? (
          <>
            <Copyable text={setUp.text} label="the set-up" />
            <p className="text-muted text-xs">
              The token is shown only until you leave this page. Limit or revoke tokens under{' '}
              <Link to="/access" className="link">
                Access
              </Link>
              .
            </p>
          </>
        ) : (
          <>
            {ended && (
              <Notice tone="warn" title="The token that was shown here no longer works">
                It has been revoked or replaced. Fill in a new one.
              </Notice>
            )}
            <Code className="text-muted">{setUp.text}</Code>
            <Button
              look="primary"
              icon={KeyRound}
              className="self-start"
              busy={issue.isPending}
              onClick={() => issue.mutate(choice === 'other' ? 'Agent' : setUp.label)}
            >
              Fill in a new token
            </Button>
          </>
        )}
      </Step>
      <Step number={3} title="Ask it for something" done={connected}>
        <Copyable text={mayAct ? FIRST_TASK : FIRST_READING_TASK} label="the first task" />
        <p role="status" className="flex flex-wrap gap-x-3 font-semibold empty:hidden">
          {watching && <Status tone="info">Waiting for its first call</Status>}
          {connected && (
            <>
              <Status tone="good">Connected</Status>
              <span hidden={!mayAct} className="font-normal text-muted">
                Its browser appears under{' '}
                <Link to="/" className="link">
                  Browsers
                </Link>{' '}
                when it opens a page.
              </span>
            </>
          )}
        </p>
      </Step>
    </ol>
  );
}

function Address({ name, url, children }: { name: string; url: string; children: string }) {
  return (
    <div className="flex flex-col gap-1.5">
      <div className="flex items-end justify-between">
        <h3 className="font-semibold">{name}</h3>
        <CopyButton text={url} label={`the ${name} address`} />
      </div>
      <Code>{url}</Code>
      <p className="text-muted text-xs">{children}</p>
    </div>
  );
}

export function ConnectGuide() {
  return (
    <Loaded query={useApi(getSystem, {})}>
      {({ public_url }) => {
        const url = public_url.replace(/\/+$/, '');
        return (
          <div className="grid items-start gap-8 lg:grid-cols-[minmax(0,1fr)_19rem]">
            <Steps url={url} />
            <Section title="Addresses">
              <Address name="Streamable HTTP" url={`${url}/mcp`}>
                A client that speaks OAuth needs this address alone: it sends you here to allow it.
              </Address>
              <Address name="SSE" url={`${url}/sse`}>
                For clients that know only the older transport.
              </Address>
            </Section>
          </div>
        );
      }}
    </Loaded>
  );
}

export function useConnectPromise(): string {
  return useHasRole('operator')
    ? 'Any MCP client gets a real browser of its own. You can watch it, and take the wheel.'
    : "A viewer's agent gets no browser of its own. It can read those that are shared with your read-only tokens.";
}

export function ConnectPage() {
  return (
    <Page title="Connect an agent" about={useConnectPromise()}>
      <ConnectGuide />
    </Page>
  );
}
