import { z } from 'zod';
import {
  BROWSER_TYPES,
  deviceNameSchema,
  localeSchema,
  testIdAttributeSchema,
  timezoneSchema,
  userAgentSchema,
} from '../../protocol/launch.ts';
import { proxyAddressSchema } from '../../protocol/proxy-address.ts';
import { duration, flag, listOf, oneOf, size, text, whole } from '../values.ts';

/** Spelled as an address has it, with the port only if one was given. */
const hostAndPort = text
  .refine(
    (given) => /^(\[[\da-f:.]+\]|[^\s/\\*@?#:]+)(:\d+)?$/i.test(given) && URL.canParse(`https://${given}`),
    'Use one host, such as localhost:8443 or staging.example.com',
  )
  .transform((given) => new URL(`https://${given}`).hostname + (/:\d+$/.exec(given)?.[0] ?? ''));

export const browserSection = z.strictObject({
  browser_type: oneOf(BROWSER_TYPES)
    .prefault('chromium')
    .describe('The browser to find on this machine. Where there is no Chromium, `chromium` takes Chrome or Edge'),
  executable_path: text.optional().describe('A Chromium-based program to use in place of `browser_type`'),
  headless_mode: flag.prefault(false).describe('No screen: nobody can watch or take the wheel'),
  window_width: whole(200, 8192).prefault(1280).describe('Width of the screen, in pixels'),
  window_height: whole(200, 8192).prefault(800).describe('Height of the screen, in pixels'),
  color_depth: whole(16, 32)
    .refine((depth) => [16, 24, 32].includes(depth), 'Use 16, 24 or 32')
    .prefault(24)
    .describe('Bits per pixel of the screen'),
  user_agent: text.pipe(userAgentSchema).optional().describe("In place of the browser's own"),
  locale: text.pipe(localeSchema).optional().describe('The language that pages see, such as `de-DE`'),
  timezone: text.pipe(timezoneSchema).optional().describe('The time zone that pages see, such as `Europe/Berlin`'),
  device: text.pipe(deviceNameSchema).optional().describe('The device that each new tab emulates, such as `Pixel 7`'),
  test_id_attribute: text
    .pipe(testIdAttributeSchema)
    .prefault('data-testid')
    .describe('The attribute that `getByTestId`, routines and exported tests go by'),
  self_signed_hosts: listOf(hostAndPort)
    .prefault([])
    .describe('Hosts, such as `localhost:8443`, whose certificate is accepted though no known authority signed it'),
  ca_certificates: listOf(text).prefault([]).describe('PEM files of further certificate authorities to trust'),
  default_proxy: proxyAddressSchema.optional().describe('An upstream proxy, chained behind the egress rules'),
  download_path: text.optional().describe('A host folder that also gets a copy of each finished download'),
  stealth_mode: flag.prefault(false).describe('Pages are not told that the browser is automated'),
  record_video: flag.prefault(false).describe('Every browser records video whenever it runs'),
  max_browsers: whole(1, 100_000).prefault(5).describe('Running browsers per account'),
  max_browsers_total: whole(1, 1_000_000).prefault(50).describe('Running browsers on the whole hub'),
  max_tabs_per_browser: whole(1, 1000).prefault(20).describe('Open tabs per browser'),
  max_memory: size.prefault('4GB').describe('Memory per browser; past it, its largest process is ended'),
  max_cpus: z.coerce
    .number('Use a number such as 2 or 0.5')
    .min(0.1, 'Use at least 0.1')
    .prefault(2)
    .describe('Processor cores per browser'),
  max_profile_size: size
    .pipe(z.number().min(50 * 1024 ** 2, 'Use at least 50MB: this limit cannot be switched off'))
    .prefault('1GB')
    .describe("Disk space per browser for sites' data and caches"),
  idle_timeout: duration.prefault('30m').describe('A browser that nobody uses for this long sleeps; 0 never'),
  unsaved_work_timeout: duration
    .prefault('4h')
    .describe('In place of a shorter `idle_timeout`, while a page would warn of unsaved work if it were left'),
  idle_tab_timeout: duration.prefault('2h').describe('A background tab that nobody uses for this long closes; 0 never'),
  cleanup_interval: duration
    .pipe(z.number().min(50, 'Use at least 50ms').max(86_400_000, 'Use at most a day'))
    .prefault('1m')
    .describe('How often sandboxes are compared with the store'),
  warm_spares: whole(0, 100).prefault(1).describe('Unused browsers kept running, so that a new one starts at once'),
});
