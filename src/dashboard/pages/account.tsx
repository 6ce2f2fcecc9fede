import { useSearch } from '@tanstack/react-router';
import { Bell, Smartphone } from 'lucide-react';
import type { ReactNode } from 'react';
import { changeMe, createMyLink, endMyOtherSessions, setMyPassword } from '../../protocol/api/people.ts';
import { getSignInMethods, startOidcLinking } from '../../protocol/api/sign-in.ts';
import { useAction, useApi } from '../api/queries.ts';
import { useNotificationPermission } from '../shell/notifications.ts';
import { useMe } from '../shell/signed-in.tsx';
import { savedTheme, saveTheme, THEMES } from '../shell/theme.ts';
import { Status } from '../ui/badge.tsx';
import { Button } from '../ui/button.tsx';
import { Form, Select, TextField } from '../ui/form.tsx';
import { humanize } from '../ui/format.ts';
import { Page } from '../ui/page.tsx';
import { showDone } from '../ui/toasts.tsx';
import { NewPasswordField } from './entry/auth-card.tsx';
import { SignInFailure } from './entry/sign-in-failure.tsx';
import { LinkDialog } from './link-dialog.tsx';
import { ROLE_MEANINGS } from './roles.ts';

function Setting({ title, about, children }: { title: string; about: string; children: ReactNode }) {
  return (
    <section className="grid gap-x-10 gap-y-3 p-4 sm:p-5 md:grid-cols-[20rem_minmax(0,22rem)]">
      <div>
        <h2 className="font-bold text-base">{title}</h2>
        <p className="mt-0.5 text-muted">{about}</p>
      </div>
      <div>{children}</div>
    </section>
  );
}

function DisplayName() {
  const me = useMe();
  const action = useAction(changeMe, { inline: true, onDone: () => showDone('Your name is saved.') });
  const footer = (
    <Button type="submit" className="self-start" busy={action.isPending}>
      Save name
    </Button>
  );
  return (
    <Form
      error={action.error}
      footer={footer}
      onSubmit={(values) => action.mutate({ body: { display_name: values.text('display_name') } })}
    >
      <TextField
        name="display_name"
        label="Display name"
        required
        autoComplete="name"
        autoCapitalize="words"
        defaultValue={me.display_name}
      />
    </Form>
  );
}

function Password() {
  const me = useMe();
  const action = useAction(setMyPassword, { inline: true, onDone: () => showDone('Your password is saved.') });
  const footer = (
    <Button type="submit" look="primary" className="self-start" busy={action.isPending}>
      {me.has_password ? 'Change password' : 'Set password'}
    </Button>
  );
  return (
    <Form
      error={action.error}
      footer={footer}
      onSubmit={(values, form) => {
        const body = {
          password: values.text('password'),
          current_password: values.text('current_password') || undefined,
        };
        action.mutate({ body }, { onSuccess: () => form.reset() });
      }}
    >
      {/* Tells a password manager whose password this is. */}
      <input hidden readOnly autoComplete="username" value={me.name} />
      {me.needs_current_password && (
        <TextField
          name="current_password"
          type="password"
          label="Current password"
          required
          autoComplete="current-password"
        />
      )}
      <NewPasswordField label="New password" />
    </Form>
  );
}

function Notifications() {
  const { permission, ask } = useNotificationPermission();
  if (permission === 'granted') return <Status tone="good">On in this browser</Status>;
  if (permission === 'denied') return <p>This browser blocks them. Allow them in its settings for this site.</p>;
  if (permission === 'unsupported') return <p>Not available here: they need HTTPS and a browser that supports them.</p>;
  return (
    <Button icon={Bell} onClick={ask}>
      Turn on notifications
    </Button>
  );
}

function Devices() {
  const link = useAction(createMyLink);
  const signOutOthers = useAction(endMyOtherSessions, { onDone: () => showDone('Every other device is signed out.') });
  return (
    <div className="flex flex-wrap gap-2">
      <Button icon={Smartphone} busy={link.isPending} onClick={() => link.mutate({})}>
        Sign in on a phone
      </Button>
      <Button busy={signOutOthers.isPending} onClick={() => signOutOthers.mutate({})}>
        Sign out elsewhere
      </Button>
      {link.data && (
        <LinkDialog title="Sign in on another device" url={link.data.url} onClose={link.reset}>
          Whoever opens this link is signed in as you. It works once, within 15 minutes.
        </LinkDialog>
      )}
    </div>
  );
}

export function AccountPage() {
  const me = useMe();
  const methods = useApi(getSignInMethods, {}).data;
  const linking = useAction(startOidcLinking, { onDone: ({ url }) => location.assign(url) });
  return (
    <Page
      title="Your account"
      about={`Signed in as ${me.name}${me.email ? ` (${me.email})` : ''}, with the ${me.role} role, which ${ROLE_MEANINGS[me.role]}.`}
    >
      <SignInFailure code={useSearch({ from: '/shell/account' }).error} />
      <div className="card divide-y">
        <Setting title="Name" about={`What others see. Your username stays ${me.name}.`}>
          <DisplayName />
        </Setting>
        {methods?.password && (
          <Setting
            title="Password"
            about={
              me.has_password
                ? 'Changing it signs you out everywhere else.'
                : 'You have none yet, so you need a link each time you sign in.'
            }
          >
            <Password />
          </Setting>
        )}
        {methods?.oidc && (
          <Setting title={methods.oidc.name} about="Sign in through your identity provider.">
            {me.oidc_linked ? (
              <Status tone="good">Linked</Status>
            ) : (
              <Button busy={linking.isPending} onClick={() => linking.mutate({ body: { next: '/account' } })}>
                Link {methods.oidc.name}
              </Button>
            )}
          </Setting>
        )}
        <Setting
          title="Notifications"
          about="Hear when an agent waits for you, while the dashboard is open in any tab."
        >
          <Notifications />
        </Setting>
        <Setting title="Devices" about="A phone is a good place to approve things.">
          <Devices />
        </Setting>
        <Setting title="Theme" about="For this browser.">
          <Select
            bare
            label="Theme"
            className="max-w-40"
            defaultValue={savedTheme()}
            onChange={({ target }) => saveTheme(target.value)}
          >
            {THEMES.map((theme) => (
              <option key={theme} value={theme}>
                {humanize(theme)}
              </option>
            ))}
          </Select>
        </Setting>
      </div>
    </Page>
  );
}
