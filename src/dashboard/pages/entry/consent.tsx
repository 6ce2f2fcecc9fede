import { decideConsent, getConsent } from '../../../protocol/api/grants.ts';
import { useAction, useApi } from '../../api/queries.ts';
import { SignedIn, useMe } from '../../shell/signed-in.tsx';
import { Button } from '../../ui/button.tsx';
import { Form } from '../../ui/form.tsx';
import { Loaded } from '../../ui/loaded.tsx';
import { Notice } from '../../ui/notice.tsx';
import { Facts } from '../../ui/page.tsx';
import { LimitFields, limitsOf } from '../access/limit-fields.tsx';
import { AuthCard } from './auth-card.tsx';

function Question({ request }: { request: string }) {
  const me = useMe();
  const action = useAction(decideConsent, { inline: true, onDone: ({ url }) => location.assign(url) });
  const consent = useApi(getConsent, { query: { request } }, { enabled: action.isIdle });
  // An answer that goes to an application's own scheme leaves this page standing.
  if (action.isSuccess) return <Notice tone="good" title="The app has your answer. You can close this page." />;

  const footer = (
    <div className="flex gap-2 *:flex-1">
      <Button
        size="large"
        busy={action.isPending && !action.variables.body.allow}
        onClick={() => action.mutate({ body: { request, allow: false } })}
      >
        Refuse
      </Button>
      <Button type="submit" look="primary" size="large" busy={action.isPending && action.variables.body.allow}>
        Allow
      </Button>
    </div>
  );
  return (
    <Loaded query={consent}>
      {(client) => (
        <Form
          error={action.error}
          footer={footer}
          onSubmit={(values) => action.mutate({ body: { request, allow: true, ...limitsOf(values) } })}
        >
          <p>
            An app that calls itself <strong className="foreign">{client.client_name}</strong> asks to use browsers as{' '}
            <strong className="foreign">{me.display_name}</strong>, with the sites that they are signed in to. Allow it
            only if you have just started this.
          </p>
          <div className="rounded bg-sunken p-3">
            <Facts
              facts={{
                'Published by': client.client_host ? <code>{client.client_host}</code> : 'Not verified',
                'Access goes to': (
                  <>
                    <code>{client.redirect_to}</code>
                    {client.redirect_is_local && ', a program on this computer'}
                  </>
                ),
              }}
            />
          </div>
          <LimitFields suggested={client.toolsets} />
        </Form>
      )}
    </Loaded>
  );
}

export function ConsentPage() {
  const query = new URLSearchParams(location.search);
  if (query.size === 0 || query.has('error')) {
    return (
      <AuthCard title="The app cannot connect">
        <Notice tone="bad" title="Its request was refused">
          Start again from the app.
        </Notice>
        <Facts
          facts={{ Code: query.get('error')?.slice(0, 60), Detail: query.get('error_description')?.slice(0, 300) }}
        />
      </AuthCard>
    );
  }
  return (
    <SignedIn>
      <AuthCard title="Connect an app">
        <Question request={location.search.slice(1)} />
      </AuthCard>
    </SignedIn>
  );
}
