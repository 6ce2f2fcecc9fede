import { Link, useParams } from '@tanstack/react-router';
import { acceptInvitation, getInvitation, getSignInMethods } from '../../../protocol/api/sign-in.ts';
import { useAction, useApi } from '../../api/queries.ts';
import { Button } from '../../ui/button.tsx';
import { Form, type Values } from '../../ui/form.tsx';
import { Loading } from '../../ui/loaded.tsx';
import { Failure } from '../../ui/notice.tsx';
import { Facts } from '../../ui/page.tsx';
import { ROLE_MEANINGS } from '../roles.ts';
import { AuthCard, finishSignInAt, NewNameFields, NewPasswordField, namesOf } from './auth-card.tsx';

export function InvitationPage() {
  const { code } = useParams({ from: '/invite/$code' });
  const action = useAction(acceptInvitation, { inline: true, onDone: finishSignInAt('/') });
  // Once accepted it is gone, and reading it again would flash an error.
  const { data: invitation, error } = useApi(getInvitation, { query: { code } }, { enabled: action.isIdle });
  const methods = useApi(getSignInMethods, {}).data;
  const submit = (values: Values) =>
    action.mutate({ body: { code, ...namesOf(values), password: values.text('password') || undefined } });

  const footer = (
    <Button type="submit" look="primary" size="large" busy={action.isPending}>
      Accept the invitation
    </Button>
  );
  return (
    <AuthCard title="You are invited">
      {error && (
        <>
          <Failure error={error} />
          <Link to="/sign-in" className="link">
            Sign in
          </Link>
        </>
      )}
      {!error && !invitation && <Loading />}
      {!error && invitation && (
        <Form onSubmit={submit} error={action.error} footer={footer}>
          <Facts
            facts={{
              From: invitation.invited_by,
              For: invitation.email,
              Role: `${invitation.role}, who ${ROLE_MEANINGS[invitation.role]}`,
            }}
          />
          <NewNameFields />
          {methods?.password && <NewPasswordField optional={methods.oidc !== null} />}
        </Form>
      )}
    </AuthCard>
  );
}
