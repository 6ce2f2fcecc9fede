import { z } from 'zod';
import { defineEndpoint } from './endpoint.ts';

export const openSignInLink = defineEndpoint({
  method: 'GET',
  path: '/api/auth/link',
  summary: 'Use a sign-in link: sets the session cookie and goes on to the dashboard',
  access: 'public',
  query: z.object({ code: z.string().max(200).default('') }),
});
