import './no-eval.ts';
import { QueryClientProvider } from '@tanstack/react-query';
import { RouterProvider } from '@tanstack/react-router';
import { createRoot } from 'react-dom/client';
import { queryClient } from './api/queries.ts';
import { takeSessionKeyFromAddress } from './api/session-key.ts';
import { ConsentPage } from './pages/entry/consent.tsx';
import { router } from './router.tsx';
import { applySavedTheme } from './shell/theme.ts';
import { ignoreRepeatedInput } from './ui/repeated-input.ts';
import { Toasts } from './ui/toasts.tsx';

applySavedTheme();
ignoreRepeatedInput();
await takeSessionKeyFromAddress();

// The consent page's query is signed, and the router would rewrite it.
const page = location.pathname === '/consent' ? <ConsentPage /> : <RouterProvider router={router} />;

createRoot(document.getElementById('root') as HTMLElement).render(
  <QueryClientProvider client={queryClient}>
    {page}
    <Toasts />
  </QueryClientProvider>,
);
