import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { WheelhouseError } from '../base/errors.ts';
import { VERSION } from '../base/installation.ts';
import type { Settings } from '../config/settings.ts';
import type { LaunchOptions } from '../protocol/launch.ts';
import type { SandboxSpec } from '../runtimes/runtime.ts';

export interface Launch {
  spec: Omit<SandboxSpec, 'browserId' | 'generation' | 'firstRef' | 'closedSeats' | 'throwAway'>;
  /** Two launches have the same key exactly when their sandboxes are interchangeable. */
  key: string;
  headless: boolean;
}

function readCertificates(path: string): string {
  let problem = 'holds no PEM certificate';
  try {
    const certificates = readFileSync(path, 'utf8').match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g);
    // Only the certificates go into the sandbox, never a key that shares their file.
    if (certificates) return certificates.join('\n');
  } catch {
    problem = 'cannot be read';
  }
  throw new WheelhouseError('failed_precondition', `The file ${path} in browser.ca_certificates ${problem}.`, {
    next: 'Give the path of a file that begins with -----BEGIN CERTIFICATE-----.',
  });
}

/** Merges a browser's own options over the hub's settings. */
export function launchOf(settings: Settings, options: LaunchOptions): Launch {
  const { browser, limits } = settings;
  const volumeBytes = settings.runtime === 'kubernetes' ? settings.kubernetes.profile_size : Number.POSITIVE_INFINITY;
  const spec: Launch['spec'] = {
    browserType: options.browser_type ?? browser.browser_type,
    headless: options.headless ?? browser.headless_mode,
    width: options.window_width ?? browser.window_width,
    height: options.window_height ?? browser.window_height,
    colorDepth: browser.color_depth,
    userAgent: options.user_agent ?? browser.user_agent,
    locale: options.locale ?? browser.locale,
    timezone: options.timezone ?? browser.timezone,
    stealth: options.stealth_mode ?? browser.stealth_mode,
    device: [options.device ?? browser.device].find((name) => name?.toLowerCase() !== 'none'),
    testIdAttribute: options.test_id_attribute ?? browser.test_id_attribute,
    // A proxy that an agent has chosen could pose as such a host, and be typed its secrets.
    selfSignedHosts: options.proxy_server ? [] : browser.self_signed_hosts,
    caCertificates: browser.ca_certificates.map(readCertificates),
    limits: {
      maxTabs: browser.max_tabs_per_browser,
      idleTabMs: browser.idle_tab_timeout,
      targetWaitMs: limits.target_wait,
      actionTokens: limits.action_tokens,
      snapshotTokens: limits.snapshot_tokens,
      screenshotSide: limits.screenshot_side,
      logEntries: limits.log_entries,
      fileBytes: limits.file_size,
      profileBytes: Math.min(browser.max_profile_size, volumeBytes),
      downloadsPerMinute: limits.downloads_per_minute,
    },
  };
  const surroundings = [
    VERSION,
    settings.runtime,
    settings.isolation,
    browser.executable_path,
    browser.max_memory,
    browser.max_cpus,
  ];
  const key = createHash('sha256').update(JSON.stringify([spec, surroundings]));
  return { spec, key: key.digest('hex'), headless: spec.headless };
}
