import { X } from 'lucide-react';
import { type BrowserView, disallowAddress, updateBrowser } from '../../../protocol/api/browsers.ts';
import { useAction } from '../../api/queries.ts';
import { useHasRole } from '../../shell/signed-in.tsx';
import { Button, IconButton } from '../../ui/button.tsx';
import { Form, TextField, type Values } from '../../ui/form.tsx';
import { Facts, Section } from '../../ui/page.tsx';
import { Relative } from '../../ui/time.tsx';
import { showDone } from '../../ui/toasts.tsx';
import { LaunchFields, launchOptionsOf } from './launch-fields.tsx';

function BlockAgain({ id, address }: { id: string; address: string }) {
  const disallow = useAction(disallowAddress);
  return (
    <IconButton
      label={`Block ${address} again`}
      icon={X}
      busy={disallow.isPending}
      onClick={() => disallow.mutate({ params: { id, address } })}
    />
  );
}

function AllowedAddresses({ browser }: { browser: BrowserView }) {
  const admin = useHasRole('admin');
  return (
    <Section
      title="Allowed addresses"
      about="An admin has let this browser reach these, though the hub's rules block them."
    >
      <ul className="card divide-y">
        {browser.allowed_addresses.map((address) => (
          <li key={address} className="flex min-h-9 items-center justify-between pl-3">
            <code className="foreign">{address}</code>
            {admin && <BlockAgain id={browser.id} address={address} />}
          </li>
        ))}
      </ul>
    </Section>
  );
}

export function SettingsPanel({ browser }: { browser: BrowserView }) {
  const save = useAction(updateBrowser, { inline: true, onDone: () => showDone('Saved.') });
  const submit = (values: Values) =>
    save.mutate({
      params: { id: browser.id },
      body: { name: values.text('name').trim(), options: launchOptionsOf(values) },
    });
  const footer = (
    <div className="flex items-center gap-3">
      <Button type="submit" look="primary" busy={save.isPending}>
        Save
      </Button>
      <p className="text-muted text-xs">Launch settings apply from the next start, and video at once.</p>
    </div>
  );
  return (
    <>
      <Facts
        facts={{
          Owner: browser.owner.display_name,
          Created: <Relative at={browser.created_at} />,
        }}
      />
      <Form onSubmit={submit} error={save.error} footer={footer}>
        <TextField
          name="name"
          label="Name"
          required
          maxLength={63}
          defaultValue={browser.name}
          hint={
            browser.is_default
              ? 'Agents that name no browser get this one, whatever you call it.'
              : 'If you rename it, agents that pick it by name must be told the new one.'
          }
        />
        <LaunchFields options={browser.options} />
      </Form>
      {browser.allowed_addresses.length > 0 && <AllowedAddresses browser={browser} />}
    </>
  );
}
