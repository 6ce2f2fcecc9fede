import { Button, buttonClasses } from '../ui/button.tsx';
import { Failure } from '../ui/notice.tsx';
import { Page } from '../ui/page.tsx';

export function MissingPage({ title = 'No such page', about }: { title?: string; about?: string }) {
  return (
    <Page title={title} about={about ?? 'Check the address.'}>
      <a href="/" className={`${buttonClasses()} self-start`}>
        Go to your browsers
      </a>
    </Page>
  );
}

export function BrokenPage({ error }: { error: unknown }) {
  return (
    <Page title="This page cannot be shown">
      <Failure
        error={error instanceof Error ? error : new Error(String(error))}
        action={<Button onClick={() => location.reload()}>Reload</Button>}
      />
    </Page>
  );
}
