import { createRootRoute, createRoute, createRouter, type RouteComponent } from '@tanstack/react-router';
import { z } from 'zod';
import { AccessPage } from './pages/access/access.tsx';
import { AppsTab } from './pages/access/apps.tsx';
import { SecretsTab } from './pages/access/secrets.tsx';
import { TokensTab } from './pages/access/tokens.tsx';
import { AccountPage } from './pages/account.tsx';
import { AdminPage } from './pages/admin/admin.tsx';
import { AllBrowsersTab } from './pages/admin/all-browsers.tsx';
import { AuditTab, auditSearchSchema } from './pages/admin/audit.tsx';
import { IsolationTab } from './pages/admin/isolation.tsx';
import { PeopleTab } from './pages/admin/people.tsx';
import { BrowserPage, browserSearchSchema } from './pages/browser/browser.tsx';
import { ConnectPage } from './pages/connect.tsx';
import { InvitationPage } from './pages/entry/invitation.tsx';
import { SignInPage } from './pages/entry/sign-in.tsx';
import { SignUpPage } from './pages/entry/sign-up.tsx';
import { HomePage } from './pages/home.tsx';
import { BrokenPage, MissingPage } from './pages/lost.tsx';
import { ConsoleTab } from './pages/ops/console.tsx';
import { OpsPage } from './pages/ops/ops.tsx';
import { ProcessesTab } from './pages/ops/processes.tsx';
import { ServicesTab } from './pages/ops/services.tsx';
import { RequestPage, RequestsPage } from './pages/requests/requests.tsx';
import { RoutinePage } from './pages/routines/routine.tsx';
import { RoutinesPage } from './pages/routines/routines.tsx';
import { RunPage } from './pages/routines/run.tsx';
import { RulesPage } from './pages/rules/rules.tsx';
import { DesktopPage, ViewerPage } from './pages/viewer.tsx';
import { Shell } from './shell/shell.tsx';

// The hub serves the document at the paths in protocol/api/dashboard.ts: a new page goes there too.

const root = createRootRoute();
const shell = createRoute({ getParentRoute: () => root, id: 'shell', component: Shell });
const access = createRoute({ getParentRoute: () => shell, path: '/access', component: AccessPage });
const ops = createRoute({ getParentRoute: () => shell, path: '/ops', component: OpsPage });
const admin = createRoute({ getParentRoute: () => shell, path: '/admin', component: AdminPage });

const optionalText = z.coerce.string().optional();
const entrySearch = z.object({ next: optionalText, error: optionalText });

function inShell<const Path extends string>(path: Path, component: RouteComponent) {
  return createRoute({ getParentRoute: () => shell, path, component });
}

const routeTree = root.addChildren([
  createRoute({ getParentRoute: () => root, path: '/sign-in', component: SignInPage, validateSearch: entrySearch }),
  createRoute({ getParentRoute: () => root, path: '/sign-up', component: SignUpPage, validateSearch: entrySearch }),
  createRoute({ getParentRoute: () => root, path: '/invite/$code', component: InvitationPage }),
  createRoute({ getParentRoute: () => root, path: '/api/vnc-proxy/$type/vnc.html', component: ViewerPage }),
  shell.addChildren([
    inShell('/', HomePage),
    inShell('/connect', ConnectPage),
    inShell('/desktops/$name', DesktopPage),
    inShell('/requests', RequestsPage),
    inShell('/requests/$id', RequestPage),
    inShell('/rules', RulesPage),
    inShell('/routines', RoutinesPage),
    inShell('/routines/$name', RoutinePage),
    inShell('/runs/$id', RunPage),
    createRoute({ getParentRoute: () => shell, path: '/account', component: AccountPage, validateSearch: entrySearch }),
    createRoute({
      getParentRoute: () => shell,
      path: '/browsers/$id',
      component: BrowserPage,
      validateSearch: browserSearchSchema,
    }),
    access.addChildren([
      createRoute({ getParentRoute: () => access, path: '/', component: TokensTab }),
      createRoute({ getParentRoute: () => access, path: '/secrets', component: SecretsTab }),
      createRoute({ getParentRoute: () => access, path: '/apps', component: AppsTab }),
    ]),
    ops.addChildren([
      createRoute({ getParentRoute: () => ops, path: '/', component: ServicesTab }),
      createRoute({ getParentRoute: () => ops, path: '/processes', component: ProcessesTab }),
      createRoute({ getParentRoute: () => ops, path: '/console', component: ConsoleTab }),
    ]),
    admin.addChildren([
      createRoute({ getParentRoute: () => admin, path: '/', component: AllBrowsersTab }),
      createRoute({ getParentRoute: () => admin, path: '/people', component: PeopleTab }),
      createRoute({
        getParentRoute: () => admin,
        path: '/audit',
        component: AuditTab,
        validateSearch: auditSearchSchema,
      }),
      createRoute({ getParentRoute: () => admin, path: '/isolation', component: IsolationTab }),
    ]),
  ]),
]);

export const router = createRouter({
  routeTree,
  defaultNotFoundComponent: () => <MissingPage />,
  defaultErrorComponent: BrokenPage,
  // What is half typed or half played on one browser's page must not carry over to the next browser's.
  defaultRemountDeps: ({ params }) => params,
});

declare module '@tanstack/react-router' {
  interface Register {
    router: typeof router;
  }
}
