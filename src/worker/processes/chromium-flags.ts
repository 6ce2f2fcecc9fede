import type { WorkerSpec } from '../../protocol/launch.ts';
import type { StorageQuota } from './profile-limit.ts';

export const DISABLED_FEATURES = [
  // Hidden renderers that cost some 60 MB between them.
  'WebUIOmniboxPopup',
  'WebUIOmniboxAimPopup',
  'WebUIOmniboxFullPopup',
  'PreloadTopChromeWebUI',
  'InitialWebUI',
  'WebUIReloadButton',
  'SpareRendererForSitePerProcess',
  // It builds a frame's host, view and compositor anew at each navigation within a site.
  'RenderDocument',
  // These call the browser's vendor.
  'Translate',
  'MediaRouter',
  'OptimizationHints',
  'AimEnabled',
  'LensOverlay',
  'AutofillServerCommunication',
  'NetworkTimeServiceQuerying',
  'PreconnectToSearch',
  // These would have a page go somewhere else than asked, or show and take input late.
  'HttpsUpgrades',
  'HttpsFirstBalancedModeAutoEnable',
  'PaintHolding',
  'AvoidUnnecessaryBeforeUnloadCheckSync',
  'DestroyProfileOnBrowserClose',
  // It tells every page that there is room for 10 GB more, whatever its real quota is.
  'StaticStorageQuota',
];

const ENABLED_FEATURES = ['CDPScreenshotNewSurface', 'ui-debug-tools-enable-synthetic-events'];

const NO_BACKGROUND_ACTIVITY_FLAGS = [
  '--no-first-run',
  '--no-default-browser-check',
  '--hide-crash-restore-bubble',
  '--disable-search-engine-choice-screen',
  '--password-store=basic',
  '--disable-sync',
  '--disable-background-networking',
  '--disable-component-update',
  // Some components are fetched on demand in spite of that, unless there is nowhere to fetch them from.
  '--component-updater=url-source=about:blank',
  '--disable-domain-reliability',
  '--disable-field-trial-config',
  '--disable-breakpad',
  '--disable-default-apps',
  '--disable-extensions',
  '--disable-component-extensions-with-background-pages',
  '--no-pings',
  '--mute-audio',
];

// Agents work in tabs that are not in front, and cannot answer the browser's own prompts.
const AUTOMATION_FLAGS = [
  '--disable-background-timer-throttling',
  '--disable-backgrounding-occluded-windows',
  '--disable-renderer-backgrounding',
  '--disable-back-forward-cache',
  '--disable-popup-blocking',
  '--disable-prompt-on-repost',
  // A page that failed to load would be requested again by itself, although the first request may have had its effect.
  '--disable-auto-reload',
  '--disable-hang-monitor',
  '--disable-smooth-scrolling',
  // The toolbar's own fades are drawn in software, frame by frame, at every navigation. Pages animate as usual.
  '--animation-duration-scale=0',
  '--allow-pre-commit-input',
  '--force-color-profile=srgb',
  // Closing the last tab must not end the browser under a call.
  '--keep-alive-for-test',
];

// About what Chromium would choose by itself.
const MAX_CACHE_BYTES = 320 * 1024 ** 2;

export function chromiumFlags(spec: WorkerSpec, relayPort: number, quota: StorageQuota): string[] {
  // A stock Chromium gives pages no `document.modelContext`, so having it would give the browser away.
  const features = spec.stealth ? ENABLED_FEATURES : [...ENABLED_FEATURES, 'WebMCP'];
  return [
    `--user-data-dir=${spec.paths.profile}`,
    '--remote-debugging-pipe',
    `--proxy-server=http://127.0.0.1:${relayPort}`,
    // Without this, loopback addresses would skip the proxy and its rules.
    '--proxy-bypass-list=<-loopback>',
    '--disable-quic',
    // WebRTC's UDP would skip the proxy too.
    '--webrtc-ip-handling-policy=disable_non_proxied_udp',
    // WebGL without a GPU.
    '--enable-unsafe-swiftshader',
    '--use-gl=angle',
    '--use-angle=swiftshader-webgl',
    // A login in localStorage reaches the disk within a second, not five.
    '--enable-aggressive-domstorage-flushing',
    `--disable-features=${DISABLED_FEATURES.join(',')}`,
    `--enable-features=${features.join(',')},StorageQuotaSettings:PoolSizeBytes/${quota.poolBytes}`,
    // The worker answers Chromium's own dialogs through this port. It takes no credential, so nobody else may reach it.
    ...(spec.privateLoopback ? ['--enable-ui-devtools=0'] : []),
    `--disk-cache-size=${Math.min(quota.cacheBytes, MAX_CACHE_BYTES)}`,
    ...NO_BACKGROUND_ACTIVITY_FLAGS,
    ...AUTOMATION_FLAGS,
    ...(spec.chromiumSandbox ? [] : ['--no-sandbox']),
    `--window-size=${spec.width},${spec.height}`,
    // A headless screen is otherwise 800 by 600, and smaller than its window.
    ...(spec.headless ? ['--headless', `--screen-info={${spec.width}x${spec.height}}`] : ['--start-maximized']),
  ];
}
