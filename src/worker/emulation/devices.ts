import { WheelhouseError } from '../../base/errors.ts';
import { nearest, shorten } from '../../base/text.ts';
import { loadPlaywright } from '../processes/playwright-code.ts';

export interface Size {
  width: number;
  height: number;
}

export interface Device {
  name: string;
  userAgent: string;
  viewport: Size;
  screen?: Size;
  deviceScaleFactor: number;
  isMobile: boolean;
  hasTouch: boolean;
}

const MAX_SUGGESTED = 8;
const EXAMPLES = ['Pixel 7', 'iPhone 15', 'iPhone 15 landscape', 'iPad Mini', 'Desktop Chrome HiDPI'];

const folded = (name: string) => name.toLowerCase().replace(/[^a-z\d+]/g, '');

/** From Playwright's list, whatever the case and spacing. */
export function findDevice(wanted: string): Device | undefined {
  const found = Object.entries(loadPlaywright().devices).find(([name]) => folded(name) === folded(wanted));
  return found && { name: found[0], ...found[1] };
}

export function unknownDevice(wanted: string): WheelhouseError {
  const names = Object.keys(loadPlaywright().devices).filter((name) => !name.endsWith(' landscape'));
  const containing = names.filter((name) => folded(name).includes(folded(wanted))).slice(-MAX_SUGGESTED);
  const alike = containing.length > 0 ? containing : [nearest(wanted, names) ?? EXAMPLES].flat();
  return new WheelhouseError('invalid_argument', `There is no device ${JSON.stringify(shorten(wanted, 100))}.`, {
    next: `Use a name from Playwright's list, such as ${alike.join(', ')}; or "none".`,
  });
}

/** The first whose pattern is in a user agent: the name in client hints, and `navigator.platform`. */
const SYSTEMS: [RegExp, string, string][] = [
  [/Android/, 'Android', 'Linux armv81'],
  [/iPhone/, 'iOS', 'iPhone'],
  [/iPad/, 'iOS', 'iPad'],
  [/Macintosh/, 'macOS', 'MacIntel'],
  [/Windows/, 'Windows', 'Win32'],
];

/** The parameters of `Emulation.setUserAgentOverride`. Only Chromium sends client hints, so an iPhone gets none. */
export function userAgentOverride({ userAgent, isMobile }: Device) {
  const [, system = 'Linux', platform = 'Linux x86_64'] = SYSTEMS.find(([pattern]) => pattern.test(userAgent)) ?? [];
  const [, version, major = ''] = /Chrome\/((\d+)[\d.]*)/.exec(userAgent) ?? [];
  if (!version) return { userAgent, platform };
  const [, release = '10', model = ''] =
    /Android ([\d.]+); (?:[a-z]{2}-[a-z]{2}; )?(.*?)(?: Build\/.*?)?\) Apple/i.exec(userAgent) ?? [];
  const brands = ['Chromium', / Edg\//.test(userAgent) ? 'Microsoft Edge' : 'Google Chrome'];
  const userAgentMetadata = {
    brands: brands.map((brand) => ({ brand, version: major })),
    fullVersionList: brands.map((brand) => ({ brand, version })),
    fullVersion: version,
    platform: system,
    platformVersion: [...release.split('.'), '0', '0'].slice(0, 3).join('.'),
    architecture: isMobile ? '' : 'x86',
    bitness: isMobile ? '' : '64',
    model,
    // An Android tablet leaves the word out, and says so in its hint too.
    mobile: /\bMobile\b/.test(userAgent),
  };
  return { userAgent, platform, userAgentMetadata };
}

/** The client hints that go with every request. Those of a device that has none are empty. */
export function hintHeaders(device: Device): Record<string, string> {
  const { userAgentMetadata: hints } = userAgentOverride(device);
  return {
    'sec-ch-ua': hints?.brands.map(({ brand, version }) => `"${brand}";v="${version}"`).join(', ') ?? '',
    'sec-ch-ua-mobile': hints ? `?${Number(hints.mobile)}` : '',
    'sec-ch-ua-platform': hints ? `"${hints.platform}"` : '',
  };
}
