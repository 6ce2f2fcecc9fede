import { executeCdpCommand } from './cdp/cdp-tool.ts';
import { browserFiles } from './files/files-tool.ts';
import { consoleMessages, networkRequest, networkRequests } from './logs/log-tools.ts';
import { harExport } from './network/har-tool.ts';
import { httpAuth } from './network/http-auth-tool.ts';
import { networkStateSet, route, routeList, unroute } from './network/route-tools.ts';
import { pdfSave } from './pdf/pdf-tool.ts';
import { cookieTools } from './storage/cookie-tools.ts';
import { stateTools } from './storage/state-tools.ts';
import { webStorageTools } from './storage/web-storage-tools.ts';
import type { Tool } from './tool.ts';

/** The tools for what lies behind a page: its logs, its network, its storage and its files. */
export const dataTools: readonly Tool[] = [
  consoleMessages,
  networkRequests,
  networkRequest,
  browserFiles,
  pdfSave,
  ...cookieTools,
  ...webStorageTools('localStorage'),
  ...webStorageTools('sessionStorage'),
  ...stateTools,
  route,
  routeList,
  unroute,
  networkStateSet,
  harExport,
  httpAuth,
  executeCdpCommand,
];
