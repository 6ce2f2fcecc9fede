import { Link, useSearch } from '@tanstack/react-router';
import { useEffect } from 'react';
import { getMe } from '../../../protocol/api/people.ts';
import { getSignInMethods, signIn, startOidcSignIn } from '../../../protocol/api/sign-in.ts';
import { useAction, useApi } from '../../api/queries.ts';
import { Button } from '../../ui/button.tsx';
import { Code } from '../../ui/copy.tsx';
import { Form, TextField } from '../../ui/form.tsx';
import { Loaded } from '../../ui/loaded.tsx';
import { AuthCard, destination, finishSignInAt } from './auth-card.tsx';
import { SignInFailure } from './sign-in-failure.tsx';

function PasswordForm({ next }: { next: string }) {
  const action = useAction(signIn, { inline: true, onDone: finishSignInAt(next) });
  return (
    <Form
      error={action.error}
      onSubmit={(values) =>
        action.mutate({ body: { name: values.text('name').trim(), password: values.text('password') } })
      }
      footer={
        <Button type="submit" look="primary" size="large" busy={action.isPending}>
          Sign in
        </Button>
      }
    >
      <TextField name="name" label="Name or email" required autoComplete="username" />
      <TextField name="password" label="Password" type="password" required autoComplete="current-password" />
    </Form>
  );
}

export function SignInPage() {
  const search = useSearch({ from: '/sign-in' });
  const next = destination(search.next);
  const methods = useApi(getSignInMethods, {});
  const oidc = useAction(startOidcSignIn, { onDone: ({ url }) => location.assign(url) });
  // Someone who opens their link a second time is already signed in, and needs no error.
  const signedIn = useApi(getMe, {}, { enabled: search.error === 'link_expired' }).isSuccess;
  useEffect(() => {
    if (signedIn) location.replace('/');
  }, [signedIn]);

  return (
    <AuthCard title="Sign in">
      {next.startsWith('/requests/') && (
        <p className="-mt-2 text-muted">An agent is waiting. You go straight to its request.</p>
      )}
      <SignInFailure code={search.error} />
      <Loaded query={methods}>
        {({ password, oidc: provider, sign_up }) => (
          <>
            {provider && (
              <Button
                size="large"
                look={password ? 'plain' : 'primary'}
                busy={oidc.isPending}
                onClick={() => oidc.mutate({ body: { next } })}
              >
                Continue with {provider.name}
              </Button>
            )}
            {password && <PasswordForm next={next} />}
            {sign_up && (
              <p>
                New here?{' '}
                <Link to="/sign-up" search={{ next: search.next }} className="link">
                  Make an account
                </Link>
              </p>
            )}
            <details
              open={search.error === 'link_expired' || (!password && !provider)}
              className="border-t pt-3 text-muted"
            >
              <summary className="py-1 font-semibold">
                {password ? 'No password, or forgot it?' : 'Sign in with a link'}
              </summary>
              <p className="my-2">Ask an admin for a sign-in link, or make one on the hub's machine:</p>
              <Code className="text-ink">wheelhouse user link owner</Code>
              <p className="mt-2">
                Put your own name in place of <code>owner</code>. If you are signed in on another device, Your account
                there has a code to scan.
              </p>
            </details>
          </>
        )}
      </Loaded>
    </AuthCard>
  );
}
