import { defineToolset } from '../tool.ts';
import { cookieTools } from './cookie-tools.ts';
import { stateTools } from './state-tools.ts';
import { webStorageTools } from './web-storage-tools.ts';

export const storage = defineToolset({
  name: 'storage',
  description: 'Cookies and storage',
  grantedByDefault: true,
  capabilities: ['browsers', 'files'],
  tools: [...cookieTools, ...webStorageTools('localStorage'), ...webStorageTools('sessionStorage'), ...stateTools],
});
