import { useNavigate } from '@tanstack/react-router';
import { type BrowserView, copyBrowser, removeBrowser } from '../../../protocol/api/browsers.ts';
import { call } from '../../api/client.ts';
import { useAction } from '../../api/queries.ts';
import { FormDialog } from '../../ui/dialog.tsx';
import { Checkbox, TextField, type Values } from '../../ui/form.tsx';
import { showDone, showNews } from '../../ui/toasts.tsx';

/** Makes a copy, opens its page, and says what it lacks. */
export function useCopy(original: BrowserView, { inline = false } = {}) {
  const navigate = useNavigate();
  return useAction(copyBrowser, {
    inline,
    undo: ({ id }) => call(removeBrowser, { params: { id } }),
    onDone({ id, copied, persistent }) {
      const done = `This is a copy of ${original.name}${persistent ? '' : ', and is removed when it stops'}.`;
      if (!copied) showNews(`${original.name} is still being copied. The timeline will say when it is done.`);
      else if (copied.warnings.length > 0) showNews([done, ...copied.warnings].join(' '));
      else showDone(done);
      return navigate({ to: '/browsers/$id', params: { id } });
    },
  });
}

export function CopyDialog({ browser, onClose }: { browser: BrowserView; onClose(): void }) {
  const action = useCopy(browser, { inline: true });
  const submit = (values: Values) =>
    action.mutate(
      {
        params: { id: browser.id },
        body: {
          name: values.optional('name'),
          sites: values.optional('sites')?.match(/[^\s,]+/g) ?? undefined,
          persistent: values.checked('persistent'),
        },
      },
      { onSuccess: onClose },
    );
  return (
    <FormDialog title={`Copy ${browser.name}`} submit="Copy it" action={action} onSubmit={submit} onClose={onClose}>
      <TextField
        name="sites"
        label="Sites"
        placeholder="Every site"
        hint="Such as shop.example.com, with commas between them. Each covers its subdomains."
      />
      <TextField name="name" label="Name" maxLength={63} placeholder="Optional" hint="Agents pick it by this name." />
      <Checkbox name="persistent" label="Keep its logins and tabs" hint="Otherwise it is removed when it stops." />
    </FormDialog>
  );
}
