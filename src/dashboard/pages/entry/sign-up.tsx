import { Link, useSearch } from '@tanstack/react-router';
import { getSignInMethods, signUp } from '../../../protocol/api/sign-in.ts';
import { useAction, useApi } from '../../api/queries.ts';
import { Button } from '../../ui/button.tsx';
import { Form, TextField, type Values } from '../../ui/form.tsx';
import { Loaded } from '../../ui/loaded.tsx';
import { Notice } from '../../ui/notice.tsx';
import { AuthCard, destination, finishSignInAt, NewNameFields, NewPasswordField, namesOf } from './auth-card.tsx';

export function SignUpPage() {
  const { next } = useSearch({ from: '/sign-up' });
  const methods = useApi(getSignInMethods, {});
  const action = useAction(signUp, { inline: true, onDone: finishSignInAt(destination(next)) });
  const submit = (values: Values) =>
    action.mutate({
      body: { ...namesOf(values), email: values.optional('email'), password: values.text('password') },
    });

  const footer = (
    <Button type="submit" look="primary" size="large" busy={action.isPending}>
      Make the account
    </Button>
  );
  return (
    <AuthCard title="Make an account">
      <Loaded query={methods}>
        {({ sign_up }) =>
          sign_up ? (
            <Form onSubmit={submit} error={action.error} footer={footer}>
              <NewNameFields />
              <TextField name="email" type="email" label="Email (optional)" autoComplete="email" />
              <NewPasswordField />
            </Form>
          ) : (
            <Notice title="This hub is by invitation">Ask an admin for an invitation link.</Notice>
          )
        }
      </Loaded>
      <p>
        Have an account?{' '}
        <Link to="/sign-in" search={{ next }} className="link">
          Sign in
        </Link>
      </p>
    </AuthCard>
  );
}
