import type { SignInError } from '../../../protocol/api/sign-in.ts';
import { Notice } from '../../ui/notice.tsx';

const EXPLANATIONS: Record<SignInError, [title: string, next: string]> = {
  link_expired: ['That link no longer works', 'A sign-in link works once, within 15 minutes. Ask for a new one.'],
  oidc_failed: [
    'Your identity provider did not sign you in',
    "Try again. If it keeps failing, the hub's log says why.",
  ],
  oidc_no_account: ['You have no account here yet', 'Ask an admin to invite you.'],
  oidc_email_taken: [
    'An account with your email is here already',
    'Sign in to it another way, then link your identity provider under Your account.',
  ],
  session_ended: ['You have been signed out', 'Your session ran out, or was ended elsewhere. Sign in again.'],
  account_disabled: ['Your account is disabled', 'Ask an admin to enable it.'],
};

/** The code comes from the address, which anyone can write, so only words of our own are shown. */
export function SignInFailure({ code }: { code: string | undefined }) {
  if (!code || !Object.hasOwn(EXPLANATIONS, code)) return null;
  const [title, next] = EXPLANATIONS[code as SignInError];
  return (
    <Notice tone="bad" title={title}>
      {next}
    </Notice>
  );
}
