import { Link, Outlet } from '@tanstack/react-router';
import { useHasRole } from '../../shell/signed-in.tsx';
import { Notice } from '../../ui/notice.tsx';
import { Page } from '../../ui/page.tsx';
import { TAB, TabLinks } from '../../ui/tabs.tsx';

export function OpsPage() {
  return (
    <Page title="Ops" about="The same tools, allowlists and audit log that agents have for this machine.">
      <TabLinks label="Ops">
        <Link to="/ops" activeOptions={{ exact: true }} className={TAB}>
          Services
        </Link>
        <Link to="/ops/processes" className={TAB}>
          Processes
        </Link>
        <Link to="/ops/console" className={TAB}>
          Console
        </Link>
      </TabLinks>
      {!useHasRole('operator') && (
        <Notice title="As a viewer, you can look but not change anything">
          Starting and stopping services, signalling processes and running commands need the operator role. An admin can
          give it to you.
        </Notice>
      )}
      <Outlet />
    </Page>
  );
}
