import { type ReactNode, useState } from 'react';
import { PASSWORD_LENGTH, usernameFrom } from '../../../protocol/api/people.ts';
import { startOidcSignIn } from '../../../protocol/api/sign-in.ts';
import { storeSessionKey } from '../../api/session-key.ts';
import { Logo } from '../../shell/logo.tsx';
import { TextField, type Values } from '../../ui/form.tsx';
import { useTitle } from '../../ui/page.tsx';

/** Where to go after signing in: `next` only if it is a path on this hub. */
export function destination(next: string | undefined): string {
  return startOidcSignIn.body.shape.next.safeParse(next).data ?? '/';
}

/** What follows a successful sign-in. */
export function finishSignInAt(path: string) {
  return ({ session_key }: { session_key: string }) => {
    storeSessionKey(session_key);
    location.replace(path);
  };
}

/** The layout of the sign-in, sign-up, invitation and consent pages. */
export function AuthCard({ title, children }: { title: string; children: ReactNode }) {
  useTitle(title);
  return (
    <main className="relative flex min-h-dvh flex-col items-center px-4 pt-[min(8dvh,7vw)] pb-10">
      <div className="absolute inset-x-0 top-0 -z-10 h-[calc(min(8dvh,7vw)+8.5rem)] border-brass border-b-2 bg-hull" />
      <div className="w-full max-w-104">
        <div className="mb-5 text-foam">
          <Logo />
        </div>
        <div className="card flex flex-col gap-4 p-6 shadow-float">
          <h1 className="foreign font-bold text-xl tracking-tight">{title}</h1>
          {children}
        </div>
      </div>
    </main>
  );
}

/** A name in any script, and the username, which follows from it unless one is typed. */
export function NewNameFields() {
  const [suggested, setSuggested] = useState('');
  const [typed, setTyped] = useState<string>();
  return (
    <>
      <TextField
        name="display_name"
        label="Name"
        required
        autoCapitalize="words"
        onChange={({ target }) => setSuggested(usernameFrom(target.value))}
      />
      <TextField
        name="name"
        label="Username"
        required
        autoComplete="username"
        value={typed ?? suggested}
        onChange={({ target }) => setTyped(target.value)}
        hint="For signing in, and for sharing a browser."
      />
    </>
  );
}

export const namesOf = (values: Values) => ({ name: values.text('name'), display_name: values.text('display_name') });

export function NewPasswordField({ label = 'Password', optional = false }) {
  return (
    <TextField
      name="password"
      type="password"
      label={optional ? `${label} (optional)` : label}
      required={!optional}
      minLength={PASSWORD_LENGTH.min}
      maxLength={PASSWORD_LENGTH.max}
      autoComplete="new-password"
      hint={`At least ${PASSWORD_LENGTH.min} characters.`}
    />
  );
}
