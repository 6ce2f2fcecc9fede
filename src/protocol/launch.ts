import { z } from 'zod';
import { clusterSpecSchema } from './cluster-spec.ts';
import { proxyAddressSchema } from './proxy-address.ts';

export const BROWSER_TYPES = ['chromium', 'chrome', 'edge'] as const;

export const windowSideSchema = z.number().int().min(200).max(8192);

function accepts(check: (value: string) => unknown): (value: string) => boolean {
  return (value) => {
    try {
      check(value);
      return true;
    } catch {
      return false;
    }
  };
}

export const localeSchema = z.string().refine(accepts(Intl.getCanonicalLocales), 'Use a language tag such as de-DE');

export const timezoneSchema = z.string().refine(
  accepts((timeZone) => new Intl.DateTimeFormat('en', { timeZone })),
  'Use a time zone such as Europe/Berlin',
);

export const userAgentSchema = z.string().regex(/^[ -~]{1,500}$/, 'Use 1 to 500 printable ASCII characters');

export const deviceNameSchema = z.string().regex(/^[\w ()+-]{1,100}$/, 'Use a name such as Pixel 7');

export const testIdAttributeSchema = z.string().regex(/^[a-z][\w-]{0,59}$/i, 'Use a name such as data-pw');

/** What one browser may set for itself. Whatever it leaves out follows the hub's `browser.*` settings. */
export const launchOptionsSchema = z
  .strictObject({
    headless: z.boolean(),
    browser_type: z.enum(BROWSER_TYPES),
    window_width: windowSideSchema,
    window_height: windowSideSchema,
    user_agent: userAgentSchema,
    proxy_server: proxyAddressSchema,
    stealth_mode: z.boolean(),
    record_video: z.boolean(),
    locale: localeSchema,
    timezone: timezoneSchema,
    device: deviceNameSchema,
    test_id_attribute: testIdAttributeSchema,
  })
  .partial();
export type LaunchOptions = z.infer<typeof launchOptionsSchema>;

/** The configuration that a worker starts with. */
export const workerSpecSchema = z.object({
  browserId: z.string(),
  generation: z.number().int(),
  /** Every lower ref number may have been handed out by an earlier generation. */
  firstRef: z.number().int(),
  /** Seats whose saved tabs are not to be opened again. */
  closedSeats: z.array(z.string()).optional(),
  executablePath: z.string(),
  /** False only where the operator has switched isolation off. */
  chromiumSandbox: z.boolean(),
  /** If true, nothing outside the sandbox can connect to its 127.0.0.1. */
  privateLoopback: z.boolean(),
  headless: z.boolean(),
  width: z.number().int(),
  height: z.number().int(),
  colorDepth: z.number().int(),
  userAgent: z.string().optional(),
  locale: z.string().optional(),
  timezone: z.string().optional(),
  stealth: z.boolean(),
  /** What each new tab emulates. */
  device: z.string().optional(),
  testIdAttribute: z.string().optional(),
  /** Each is a host, with or without a port. */
  selfSignedHosts: z.array(z.string()).optional(),
  /** PEM text of further certificate authorities to trust. */
  caCertificates: z.array(z.string()),
  /** The worker's folders, as it sees them. `scratch` is lost at a stop. */
  paths: z.object({ profile: z.string(), sockets: z.string(), egressSocket: z.string(), scratch: z.string() }),
  /** In a cluster, where hubs cannot share the sockets' folder. */
  cluster: clusterSpecSchema.optional(),
  limits: z.object({
    maxTabs: z.number().int(),
    idleTabMs: z.number(),
    targetWaitMs: z.number(),
    actionTokens: z.number().int(),
    snapshotTokens: z.number().int(),
    screenshotSide: z.number().int(),
    logEntries: z.number().int(),
    fileBytes: z.number(),
    profileBytes: z.number(),
    downloadsPerMinute: z.number().int(),
  }),
});
export type WorkerSpec = z.infer<typeof workerSpecSchema>;
