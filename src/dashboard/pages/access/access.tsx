import { Link, Outlet } from '@tanstack/react-router';
import { useHasRole } from '../../shell/signed-in.tsx';
import { Page } from '../../ui/page.tsx';
import { TAB, TabLinks } from '../../ui/tabs.tsx';

export function AccessPage() {
  return (
    <Page title="Access">
      <TabLinks label="Access">
        <Link to="/access" activeOptions={{ exact: true }} className={TAB}>
          Tokens
        </Link>
        {useHasRole('operator') && (
          <Link to="/access/secrets" className={TAB}>
            Secrets
          </Link>
        )}
        <Link to="/access/apps" className={TAB}>
          Connected apps
        </Link>
      </TabLinks>
      <Outlet />
    </Page>
  );
}
