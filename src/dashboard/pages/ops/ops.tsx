import { Link, Outlet } from '@tanstack/react-router';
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
      <Outlet />
    </Page>
  );
}
