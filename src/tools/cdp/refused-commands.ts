// A token for the CDP endpoint has execute_cdp_command too, so the tool must not be a way round the endpoint's guards.
import { WheelhouseError } from '../../base/errors.ts';

type Params = Record<string, unknown>;

interface Refusal {
  methods: RegExp;
  /** If given, only a call with such parameters is refused. */
  when?(params: Params): unknown;
  reason: string;
  next: string;
}

const REFUSALS: Refusal[] = [
  {
    methods: /^(DOM\.setFileInputFiles|Page\.handleFileChooser|Input\.dispatchDragEvent)$/,
    when: ({ files, data }) => [files ?? Object(data).files ?? []].flat().length > 0,
    reason: "would read a path on the browser's machine",
    next: 'Give a page a stored file with browser_file_upload or browser_drop.',
  },
  {
    methods: /^(Browser|Page)\.setDownloadBehavior$/,
    reason: "would take downloads away from the browser's files",
    next: 'Leave it out, and fetch downloads with browser_files.',
  },
  {
    methods: /^(DOM\.getFileInfo|Extensions\.\w+|PWA\.(install|launchFilesInApp))$/,
    reason: "works with paths on the browser's machine",
    next: 'Use browser_files to move files in and out.',
  },
  {
    methods: /^(Network\.loadNetworkResource|(Tethering|Cast)\.\w+)$/,
    reason: 'makes connections that the rules on requests would not see',
    next: 'Make the request from a page, with browser_navigate or browser_evaluate.',
  },
  {
    methods: /^Target\.createBrowserContext$/,
    when: (params) => params.proxyServer || params.proxyBypassList || params.originsWithUniversalNetworkAccess,
    reason: 'would give a context network access of its own',
    next: "Set the browser's proxy_server with browser_control.",
  },
  {
    methods: /^Target\.(sendMessageToTarget|exposeDevToolsProtocol|openDevTools)$/,
    reason: 'carries further commands, which policy would not see',
    next: 'Name the tab with tab_id, or connect to the CDP endpoint.',
  },
];

export function refuseUnguarded(method: string, params: Params): void {
  const refusal = REFUSALS.find(({ methods, when }) => methods.test(method) && (!when || when(params)));
  if (!refusal) return;
  throw new WheelhouseError('permission_denied', `${method} is refused: it ${refusal.reason}.`, { next: refusal.next });
}
