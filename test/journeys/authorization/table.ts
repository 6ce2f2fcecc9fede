/**
 * Who may use each route and tool, written down apart from the code that enforces it. matrix.test.ts tries every entry
 * as every caller in cast.ts, and fails for a route or tool that has none. A plain page tool may leave its entry to
 * tool-rows.ts. An entry is [name, rule, sample].
 *
 * A rule is the least role (`anyone`, `viewer`, `operator` or `admin`), and then any of:
 *   person                 never by token
 *   watch, control, own    what it needs of the browser that it names; to whoever has none of these, there is no such id
 *   inspect                it reads what can hold the browser's logins: for its owner, and for whoever has control
 *   copy                   it copies the browser: for its owner alone, and for no token that is bound to a browser
 *   account                it names a thing of one account, which that account and a signed-in admin reach
 *   holder                 the same, but the admin, who can see the thing, is refused
 *   private                the same, and hidden from the admin
 *   routine                it names a routine, which its account reaches; a token bound to another browser only to read
 *   asker                  it names a request, which only the token that made it reaches
 *
 * A sample is a request that is valid. In it, {browser}, {file} and the other things of cast.ts become real ids.
 *   at      the path, where it has parameters other than a browser
 *   body    JSON
 *   ends    a pattern for "STATUS BODY", where a caller who is let in still gets an error
 *   sets    the toolsets of which a token needs one; without it, a token for ops alone gets as far as any other
 * No browser starts here, so `unavailable` always counts as having been let in.
 */

const PING = { jsonrpc: '2.0', id: 1, method: 'ping' };
const RULE = { action: 'browser_hover', sites: ['a.example'] };
const ROUTINE = 'version: 1\nname: back\nsteps:\n  - action: back';
const PASSWORD = 'long enough to pass';

const BROWSER = { sets: 'core unified cdp vision pdf storage network emulation testing devtools vnc desktop' };
const CORE = { sets: 'core' };
const LIFECYCLE = { sets: 'core unified' };
const FILES = { sets: 'core unified cdp pdf storage network devtools' };
const PICTURES = { sets: 'core unified cdp vision vnc desktop' };
const NO_VIDEO = { at: '/api/browsers/{browser}/videos/none', ends: 'no such video' };

export const ROUTES = [
  // Each page is the same empty document.
  ...`/ /sign-in /sign-up /invite/:token /consent /connect /browsers/:id /desktops/:name /requests /requests/:id /access
      /access/:part /rules /account /ops /ops/:part /admin /admin/:part /routines /routines/:name /runs/:id`
    .split(/\s+/)
    .map((path) => [`GET ${path}`, 'anyone']),
  ['GET /assets/:name', 'anyone', { ends: '^404' }],
  ['GET /healthz', 'anyone'],
  ['GET /readyz', 'anyone'],
  ['GET /metrics', 'admin'],
  ['GET /api/system', 'viewer'],
  ['GET /api/openapi.json', 'viewer'],

  ['POST /mcp', 'viewer', { body: PING }],
  ['GET /mcp', 'viewer', { ends: '^405' }],
  ['DELETE /mcp', 'viewer', { ends: '^405' }],
  ['GET /sse', 'viewer'],
  ['POST /messages', 'viewer', { at: '/messages?sessionId=none', body: PING, ends: 'stream is not open' }],
  ['GET /api/tools', 'viewer'],
  ['GET /api/toolsets', 'viewer'],
  [
    'POST /api/tools/:name',
    'viewer watch',
    { sets: 'core', at: '/api/tools/browser_snapshot', body: { browser_id: '{browser}' } },
  ],

  ['GET /api/auth/methods', 'anyone'],
  ['GET /api/auth/link', 'anyone', { ends: '^302' }],
  ['POST /api/auth/sign-in', 'anyone', { body: {}, ends: '^400' }],
  ['POST /api/auth/sign-up', 'anyone', { body: { name: 'new', password: PASSWORD }, ends: 'no open sign-up' }],
  ['POST /api/auth/sign-out', 'viewer person', { signsOut: true }],
  ['GET /api/auth/invitation', 'anyone', { at: '/api/auth/invitation?code={invitation}', ends: '^404' }],
  ['POST /api/auth/invitation', 'anyone', { body: { code: '{invitation}', name: 'new' }, ends: '^404' }],
  ['POST /api/auth/oidc', 'anyone', { ends: 'no OpenID Connect provider' }],
  ['GET /api/auth/callback/oidc', 'anyone', { ends: 'no OpenID Connect provider' }],

  ['GET /api/me', 'viewer'],
  ['PATCH /api/me', 'viewer person', { body: { display_name: 'Zoë Müller' } }],
  ['PUT /api/me/password', 'viewer person', { body: { password: PASSWORD } }],
  ['POST /api/me/link', 'viewer person'],
  ['POST /api/me/oidc', 'viewer person', { ends: 'no OpenID Connect provider' }],
  ['DELETE /api/me/sessions', 'viewer person'],

  ['GET /api/people', 'admin person'],
  ['POST /api/people', 'admin person', { body: { name: '{fresh}', role: 'admin' } }],
  ['PATCH /api/people/:id', 'admin person', { at: '/api/people/{person}', body: { role: 'admin' } }],
  ['DELETE /api/people/:id', 'admin person', { at: '/api/people/{person}' }],
  ['POST /api/people/:id/link', 'admin person', { at: '/api/people/owner/link' }],
  ['GET /api/invitations', 'admin person'],
  ['POST /api/invitations', 'admin person', { body: { role: 'admin' } }],
  ['DELETE /api/invitations/:id', 'admin person', { at: '/api/invitations/{invitation}' }],

  ['GET /api/tokens', 'viewer person'],
  ['GET /api/tokens', 'admin person', { at: '/api/tokens?scope=all' }],
  ['POST /api/tokens', 'viewer person', { body: { name: 'new' } }],
  ['GET /api/tokens/:id', 'viewer person account', { at: '/api/tokens/{token}' }],
  ['POST /api/tokens/:id/rotate', 'viewer person holder', { at: '/api/tokens/{token}/rotate' }],
  ['DELETE /api/tokens/:id', 'viewer person account', { at: '/api/tokens/{token}' }],
  ['POST /api/tokens', 'viewer person private', { body: { name: 'bound', browser_id: '{browser}' } }],
  ['GET /api/secrets', 'operator person'],
  [
    'PUT /api/secrets/:name',
    'operator person',
    { at: '/api/secrets/new', body: { origins: ['a.example'], password: 'p' } },
  ],
  ['DELETE /api/secrets/:name', 'operator person private', { at: '/api/secrets/{secret}' }],

  ['GET /.well-known/oauth-protected-resource', 'anyone'],
  [
    'GET /.well-known/oauth-protected-resource/:transport',
    'anyone',
    { at: '/.well-known/oauth-protected-resource/mcp' },
  ],
  ['GET /.well-known/oauth-authorization-server', 'anyone'],
  ['POST /oauth2/register', 'anyone', { body: { redirect_uris: ['https://a.example/'] }, ends: '^201' }],
  ['GET /oauth2/authorize', 'anyone', { ends: '^302' }],
  ['POST /oauth2/token', 'anyone', { ends: '^40[01] .*"error"' }],
  ['POST /oauth2/revoke', 'anyone', { ends: '^40[01] .*"error"' }],
  ['GET /api/consent', 'viewer person', { at: '/api/consent?request={consent}' }],
  ['POST /api/consent', 'viewer person', { body: { request: '{consent}', allow: true } }],
  ['GET /api/grants', 'viewer person'],
  ['GET /api/grants', 'admin person', { at: '/api/grants?scope=all' }],
  ['DELETE /api/grants/:id', 'viewer person account', { at: '/api/grants/{grant}' }],

  ['GET /api/browsers', 'viewer', BROWSER],
  ['POST /api/browsers', 'operator', LIFECYCLE],
  ['GET /api/browsers/:id', 'viewer watch', BROWSER],
  ['PATCH /api/browsers/:id', 'operator own', { ...LIFECYCLE, body: { options: {} } }],
  ['DELETE /api/browsers/:id', 'operator own', LIFECYCLE],
  ['POST /api/browsers/:id/start', 'operator control', LIFECYCLE],
  ['POST /api/browsers/:id/stop', 'operator own', LIFECYCLE],
  ['POST /api/browsers/:id/restart', 'operator own', LIFECYCLE],
  ['POST /api/browsers/:id/copy', 'operator copy', { ...LIFECYCLE, body: {} }],
  ['GET /api/browsers/:id/logs', 'operator own', LIFECYCLE],
  ['GET /api/browsers/:id/shares', 'operator person own'],
  [
    'PUT /api/browsers/:id/shares/:account',
    'operator person own',
    { at: '/api/browsers/{browser}/shares/owner', body: { level: 'watch' } },
  ],
  ['DELETE /api/browsers/:id/shares/:account', 'operator person own', { at: '/api/browsers/{browser}/shares/owner' }],
  ['POST /api/browsers/:id/allowed-addresses', 'admin person own', { body: { host: 'a.example', port: 443 } }],
  [
    'DELETE /api/browsers/:id/allowed-addresses/:address',
    'admin person own',
    { at: '/api/browsers/{browser}/allowed-addresses/a.example:443' },
  ],
  ['GET /api/admin/browsers', 'admin person'],
  [
    'POST /api/admin/browsers/:id/parts/:part',
    'admin person own',
    { at: '/api/admin/browsers/{browser}/parts/worker', body: { action: 'stop' } },
  ],

  [
    'POST /api/held-calls',
    'viewer person watch',
    { body: { tool: 'browser_snapshot', arguments: { browser_id: '{browser}' } } },
  ],
  // No session of the cast has a held call. dashboard/controls.test.ts tries one that is someone else's.
  ['GET /api/held-calls/:id', 'viewer person', { at: '/api/held-calls/req_none', ends: '^404' }],
  ['DELETE /api/held-calls/:id', 'viewer person', { at: '/api/held-calls/req_none', ends: '^404' }],
  ['GET /api/requests', 'viewer person'],
  ['GET /api/requests/:id', 'viewer person watch', { at: '/api/requests/{request}' }],
  [
    'POST /api/requests/:id/decision',
    'operator person control',
    { at: '/api/requests/{request}/decision', body: { decision: 'approve' } },
  ],

  ['GET /api/rules', 'viewer person'],
  ['GET /api/admin/policy', 'admin person'],
  ...[
    ['POST /api/rules', { name: 'a', decision: 'ask' }],
    ['POST /api/rules/preview', {}],
  ].flatMap(([route, more]) => [
    [route, 'operator person', { body: { ...RULE, ...more, scope: 'account' } }],
    [route, 'operator person own', { body: { ...RULE, ...more, scope: 'browser', browser_id: '{browser}' } }],
    [route, 'admin person', { body: { ...RULE, ...more, scope: 'hub' } }],
  ]),
  ['DELETE /api/rules/:id', 'operator person account', { at: '/api/rules/{rule}' }],

  ['GET /api/audit', 'admin person'],
  ['GET /api/audit/export', 'admin person'],
  ['GET /api/events', 'viewer person'],
  ['GET /api/browsers/:id/timeline', 'viewer watch', BROWSER],
  ['GET /api/browsers/:id/replay', 'viewer watch', BROWSER],

  ['POST /api/files', 'operator control', { ...FILES, at: '/api/files?name=a.json&browser_id={browser}', body: {} }],
  ['GET /api/files', 'viewer watch', { ...FILES, at: '/api/files?browser_id={browser}' }],
  ['GET /api/files/:id', 'viewer inspect', { ...FILES, at: '/api/files/{file}' }],
  ['DELETE /api/files/:id', 'operator control', { ...FILES, at: '/api/files/{file}' }],
  ['GET /api/browsers/:id/files', 'viewer watch', FILES],
  ...['GET', 'PUT', 'POST'].map((method) => [
    `${method} /api/file-links/:ticket`,
    'anyone',
    { at: '/api/file-links/{file}', ends: '^401 .*not whole' },
  ]),

  ['GET /api/routines', 'viewer', CORE],
  ['GET /api/routines/:name', 'viewer routine', { ...CORE, at: '/api/routines/{routine}' }],
  [
    'GET /api/routines/:name/playwright-test',
    'viewer routine',
    { ...CORE, at: '/api/routines/{routine}/playwright-test' },
  ],
  ['PUT /api/routines/:name', 'operator', { ...CORE, at: '/api/routines/{fresh}', body: { yaml: ROUTINE } }],
  ['DELETE /api/routines/:name', 'operator routine', { ...CORE, at: '/api/routines/{routine}' }],
  ['GET /api/browsers/:id/steps', 'operator person control'],
  [
    'POST /api/routines',
    'operator person control',
    { body: { name: 'new', browser_id: '{browser}', step_ids: [0] }, ends: 'no longer kept' },
  ],
  [
    'POST /api/routine-runs',
    'operator control',
    { ...CORE, body: { yaml: ROUTINE, browser_id: '{browser}', params: { a: 'a' } }, ends: 'has no parameter' },
  ],
  ['GET /api/routine-runs', 'viewer', CORE],
  ['GET /api/routine-runs/:id', 'viewer private', { ...CORE, at: '/api/routine-runs/{run}' }],
  ['GET /api/routine-runs/:id/rows', 'viewer private', { ...CORE, at: '/api/routine-runs/{run}/rows' }],
  ['POST /api/routine-runs/:id/cancel', 'operator private', { ...CORE, at: '/api/routine-runs/{run}/cancel' }],
  ['POST /api/routine-runs/:id/resume', 'operator private', { ...CORE, at: '/api/routine-runs/{run}/resume' }],
  [
    'POST /api/routine-runs/:id/rows/:number/verdict',
    'operator person private',
    { at: '/api/routine-runs/{run}/rows/1/verdict', body: { status: 'failed' }, ends: 'has no row' },
  ],

  [
    'GET /api/expose',
    'operator',
    { at: '/api/expose?ports=3000&machine=laptop&command=12345678', websocket: true, sets: 'expose' },
  ],
  ['GET /api/exposed-ports', 'operator', { sets: 'expose' }],
  ['DELETE /api/exposed-ports/:port', 'operator', { at: '/api/exposed-ports/3001', ends: '^404', sets: 'expose' }],

  ['GET /cdp', 'operator control', { sets: 'cdp', at: '/cdp?browser_id={browser}', websocket: true }],
  ['POST /api/cdp-urls', 'operator control', { sets: 'cdp', body: { browser_id: '{browser}' } }],
  ['GET /cdp/:ticket', 'anyone', { at: '/cdp/v1.a.b.c', websocket: true, ends: '^401 .*not whole' }],

  ['GET /api/vnc-proxy/:type/vnc.html', 'viewer watch', PICTURES],
  ['GET /api/vnc-proxy/:type/status', 'viewer watch', PICTURES],
  ['GET /api/vnc-proxy/:type/websockify', 'viewer watch', { ...PICTURES, websocket: true }],
  ['POST /api/vnc-proxy/:type/take-control', 'operator person control'],
  ['POST /api/vnc-proxy/:type/hand-back', 'operator person watch', { ends: 'Nobody has the wheel' }],
  ['POST /api/vnc-proxy/:type/file-chooser', 'operator person control', { body: { file_ids: [] }, ends: '^409' }],
  ['GET /api/browsers/:id/thumbnail', 'viewer watch', { ...PICTURES, ends: 'no such thumbnail' }],
  ['GET /api/browsers/:id/thumbnails', 'viewer watch', PICTURES],
  [
    'GET /api/browsers/:id/thumbnails/:entry',
    'viewer watch',
    { ...PICTURES, at: '/api/browsers/{browser}/thumbnails/1', ends: 'no such thumbnail' },
  ],
  ['GET /api/browsers/:id/videos', 'viewer watch', PICTURES],
  [
    'GET /api/browsers/:id/video-place',
    'viewer watch',
    { ...PICTURES, at: '/api/browsers/{browser}/video-place?at=1' },
  ],
  ['GET /api/browsers/:id/videos/:video', 'viewer watch', { ...PICTURES, ...NO_VIDEO }],
  [
    'GET /api/browsers/:id/videos/:video/content',
    'viewer watch',
    { ...PICTURES, ...NO_VIDEO, at: `${NO_VIDEO.at}/content` },
  ],
  ['DELETE /api/browsers/:id/videos/:video', 'operator person own', NO_VIDEO],
  ['GET /api/desktops', 'viewer', PICTURES],
  ['GET /api/vnc/mcp/tools', 'viewer'],
  [
    'POST /api/vnc/mcp/:tool',
    'viewer watch',
    { sets: 'vnc', at: '/api/vnc/mcp/check_vnc_status', body: { vnc_type: '{browser}' } },
  ],
  ['POST /api/vnc/observations/:type', 'operator control', { ...PICTURES, body: { type: 'note' } }],
];

const READS = 'viewer watch';
const INSPECTS = 'viewer inspect';
const DRIVES = 'operator control';

const TARGET = { target: 'e1' };
const SELECTOR = { selector: { id: 'a' } };
const POINT = { x: 1, y: 1 };
const SCREEN = { vnc_type: '{browser}' };
// The hub's allowlists are empty, and neither of these exists: the kernel gives out no pid so high.
const UNIT = { unit_name: 'no-such-unit.service' };
const PID = { pid: 2 ** 22 };
const NOT_ALLOWLISTED = { ends: 'No console is configured|is not allowed|allowed_units|There is no process' };

/**
 * By toolset: [name, rule, arguments, sample]. A tool whose actions differ in their rule has an entry for each rule.
 * A rule that needs a browser adds `browser_id`, unless the arguments already hold {browser}.
 */
export const TOOLS = {
  core: [
    ['browser_navigate', DRIVES, { url: 'about:blank' }],
    ['browser_navigate_back', DRIVES],
    ['browser_click', DRIVES, TARGET],
    ['browser_type', DRIVES, { ...TARGET, text: 'a' }],
    ['browser_fill_form', DRIVES, { fields: [{ ...TARGET, name: 'a', type: 'textbox', value: 'a' }] }],
    ['browser_select_option', DRIVES, { ...TARGET, values: ['a'] }],
    ['browser_press_key', DRIVES, { key: 'a' }],
    ['browser_hover', DRIVES, TARGET],
    ['browser_scroll', DRIVES],
    ['browser_drag', DRIVES, { startTarget: 'e1', endTarget: 'e2' }],
    ['browser_drop', DRIVES, { ...TARGET, data: { 'text/plain': 'a' } }],
    ['browser_file_upload', DRIVES],
    ['browser_handle_dialog', DRIVES, { accept: true }],
    ['browser_evaluate', DRIVES, { function: '() => 1' }],
    ['browser_page_tool', READS],
    ['browser_page_tool', DRIVES, { name: 'a' }],
    ['browser_resize', DRIVES, { width: 800, height: 600 }],
    ['browser_emulate_media', DRIVES, { colorScheme: 'dark' }],
    ['browser_close', DRIVES],
    ['browser_batch', DRIVES, { steps: [{ tool: 'browser_press_key', arguments: { key: 'a' } }] }],
    ['browser_tabs', READS, { action: 'list' }],
    ['browser_tabs', DRIVES, { action: 'new' }],
    ['browser_tabs', DRIVES, { action: 'close' }],
    ['browser_wait_for', READS, { text: 'a' }],
    ['browser_take_screenshot', READS],
    ['browser_snapshot', READS],
    ['browser_find', READS, { text: 'a' }],
    ['browser_read', READS],
    ['browser_read', INSPECTS, { file: '{file}' }, { ends: 'PDF' }],
    ['browser_console_messages', READS],
    ['browser_network_requests', READS],
    ['browser_network_request', INSPECTS, { index: 1 }],
    ['browser_routine', 'viewer', { action: 'list' }],
    ['browser_routine', READS, { action: 'steps' }],
    ['browser_routine', 'viewer routine', { action: 'get', name: '{routine}' }],
    ['browser_routine', 'viewer private', { action: 'status', run_id: '{run}' }],
    ['browser_routine', DRIVES, { action: 'save', name: 'new' }, { ends: 'recent steps' }],
    ['browser_routine', 'operator routine', { action: 'delete', name: '{routine}' }],
    ['browser_routine', 'operator private', { action: 'cancel', run_id: '{run}' }],
    ['browser_files', READS, { action: 'list' }],
    ['browser_files', INSPECTS, { action: 'read', name: '{file}' }],
    ['browser_files', INSPECTS, { action: 'link', name: '{file}' }],
    ['browser_files', DRIVES, { action: 'link', name: 'a.txt', upload: true }],
    ['browser_files', DRIVES, { action: 'put', name: 'a.txt', content: 'a' }],
    ['browser_files', DRIVES, { action: 'delete', name: '{file}' }],
  ],
  // Any call can be held for a person, so every token may wait for one.
  any: [
    ['ask_human', DRIVES, { action: 'confirm', question: '{fresh}' }, { ends: 'approval_pending' }],
    ['ask_human', 'operator asker', { action: 'cancel', request_id: '{request}' }],
  ],
  'core unified': [
    ['browser_control', 'viewer', { action: 'list' }],
    ['browser_control', READS, { action: 'get_state' }],
    ['browser_control', READS, { action: 'reattach' }],
    ['browser_control', 'operator own', { action: 'start' }],
    ['browser_control', 'operator copy', { action: 'start', from: '{browser}' }],
    ['browser_control', 'operator own', { action: 'stop' }],
    ['browser_control', 'operator own', { action: 'remove' }],
  ],
  unified: [
    ['start_browser', 'operator own'],
    ['stop_browser', 'operator own'],
    ['interact_element', DRIVES, { action: 'click', ...SELECTOR }],
    ['manage_tab', READS, { action: 'list' }],
    ['manage_tab', DRIVES, { action: 'create' }],
    ['manage_tab', DRIVES, { action: 'refresh' }],
    ['navigate_page', READS, { action: 'get_source' }],
    ['navigate_page', DRIVES, { action: 'go_back' }],
    ['find_element', READS, { action: 'find', ...SELECTOR }],
    ['query', READS, SELECTOR],
    ['click_element', DRIVES, SELECTOR],
    ['type_text', DRIVES, { ...SELECTOR, text: 'a' }],
    ['new_tab', DRIVES],
    ['close_tab', DRIVES],
  ],
  vision: [
    ['browser_mouse_move_xy', DRIVES, POINT],
    ['browser_mouse_click_xy', DRIVES, POINT],
    ['browser_mouse_drag_xy', DRIVES, { startX: 1, startY: 1, endX: 2, endY: 2 }],
    ['browser_mouse_down', DRIVES],
    ['browser_mouse_up', DRIVES],
    ['browser_mouse_wheel', DRIVES, { deltaY: 1 }],
  ],
  testing: [
    ['browser_generate_locator', READS, { target: 'a' }],
    ['browser_verify_element_visible', READS, { role: 'link', accessibleName: 'a' }],
    ['browser_verify_text_visible', READS, { text: 'a' }],
    ['browser_verify_list_visible', READS, { target: 'a', items: ['a'] }],
    ['browser_verify_value', READS, { target: 'a', value: 'a' }],
    ['browser_verify_url', READS, { url: '/a' }],
    ['browser_verify_count', READS, { role: 'link', count: 1 }],
    ['browser_verify_console', READS],
  ],
  pdf: [['browser_pdf_save', INSPECTS]],
  storage: [
    ...['cookie', 'localstorage', 'sessionstorage'].flatMap((store) => {
      const key = store === 'cookie' ? { name: 'a' } : { key: 'a' };
      return [
        [`browser_${store}_list`, INSPECTS],
        [`browser_${store}_get`, INSPECTS, key],
        [`browser_${store}_set`, DRIVES, { ...key, value: 'a' }],
        [`browser_${store}_delete`, DRIVES, key],
        [`browser_${store}_clear`, DRIVES],
      ];
    }),
    ['browser_storage_state', INSPECTS],
    ['browser_set_storage_state', DRIVES, { filename: '{file}' }, { ends: 'not JSON|storage state' }],
  ],
  emulation: [
    ['browser_emulate', DRIVES, { cpuSlowdown: 1 }],
    ['browser_permissions', DRIVES, { state: 'default', origin: 'http://localhost:1' }],
    ['browser_init_script', DRIVES, { action: 'add', script: 'window.a = 1', origin: 'http://localhost:1' }],
    ['browser_init_script', READS, { action: 'list' }],
    ['browser_init_script', DRIVES, { action: 'remove' }],
    ['browser_get_config', READS],
  ],
  network: [
    ['browser_route', DRIVES, { pattern: '**', status: 404 }],
    ['browser_route_list', READS],
    ['browser_unroute', DRIVES],
    ['browser_network_state_set', DRIVES, { state: 'offline' }],
    ['browser_har_export', INSPECTS],
    ['browser_http_auth', DRIVES, { username: 'a', password: 'a' }],
  ],
  devtools: [
    ['browser_start_recording', DRIVES],
    ['browser_stop_recording', DRIVES],
    ['browser_start_tracing', DRIVES],
    ['browser_stop_tracing', DRIVES],
    ['browser_highlight', DRIVES, TARGET],
    ['browser_hide_highlight', DRIVES],
    ['browser_start_video', DRIVES],
    ['browser_stop_video', DRIVES],
    ['browser_video_chapter', DRIVES, { title: 'a' }],
    ['browser_video_show_actions', DRIVES],
    ['browser_video_hide_actions', DRIVES],
    ['browser_performance', DRIVES],
    ['browser_accessibility_audit', READS],
    ['browser_heap_snapshot', INSPECTS],
    ['browser_compare_screenshot', INSPECTS, { baseline: '{file}' }],
  ],
  cdp: [['execute_cdp_command', DRIVES, { domain: 'Browser', method: 'getVersion' }]],
  vnc: [
    ['check_vnc_status', READS, SCREEN],
    ['observe_vnc_activity', READS, { ...SCREEN, duration_seconds: 0 }],
    ['get_browser_vnc_context', READS],
  ],
  desktop: [
    ['desktop_screenshot', READS, SCREEN],
    ['desktop_find', READS, SCREEN],
    ['desktop_diff', READS, SCREEN],
    ['desktop_wait', READS, { ...SCREEN, until: 'change' }],
    ['desktop_mouse_click', DRIVES, { ...SCREEN, ...POINT }],
    ['desktop_keyboard_type', DRIVES, { ...SCREEN, text: 'a' }],
    ['desktop_special_key', DRIVES, { ...SCREEN, key: 'Enter' }],
  ],
  ops: [
    ['execute_console_command', 'operator', { command: 'list' }, NOT_ALLOWLISTED],
    ['list_console_commands', 'viewer', {}, NOT_ALLOWLISTED],
    ['service_list_services', 'viewer'],
    ['service_get_status', 'viewer', UNIT, NOT_ALLOWLISTED],
    ['service_control_service', 'operator', { ...UNIT, action: 'start' }, NOT_ALLOWLISTED],
    ['service_set_enabled', 'admin', { ...UNIT, enabled: true }, NOT_ALLOWLISTED],
    ['process_list_processes', 'viewer'],
    ['process_get_process_details', 'viewer', PID, NOT_ALLOWLISTED],
    ['process_send_signal', 'operator', PID, NOT_ALLOWLISTED],
  ],
};
