import { Link, Outlet } from '@tanstack/react-router';
import { useHasRole } from '../../shell/signed-in.tsx';
import { Page } from '../../ui/page.tsx';
import { TAB, TabLinks } from '../../ui/tabs.tsx';
import { MissingPage } from '../lost.tsx';

export function AdminPage() {
  if (!useHasRole('admin')) return <MissingPage title="For admins" about="Your role does not include these pages." />;
  return (
    <Page title="Admin">
      <TabLinks label="Admin">
        <Link to="/admin" activeOptions={{ exact: true }} className={TAB}>
          All browsers
        </Link>
        <Link to="/admin/people" className={TAB}>
          People
        </Link>
        <Link to="/admin/audit" className={TAB}>
          Audit log
        </Link>
        <Link to="/admin/isolation" className={TAB}>
          Isolation
        </Link>
      </TabLinks>
      <Outlet />
    </Page>
  );
}
