import { execFileSync } from 'node:child_process';
import type { WorkerSpec } from '../../protocol/launch.ts';

type Identity = Pick<WorkerSpec, 'executablePath' | 'headless' | 'stealth' | 'userAgent' | 'locale' | 'timezone'>;

/** What this browser would send with a screen: without one, it calls itself HeadlessChrome. */
function headedUserAgent(executablePath: string): string {
  const banner = execFileSync(executablePath, ['--version'], { encoding: 'utf8', timeout: 10_000 });
  const version = `${/(\d+)\.\d+\.\d+/.exec(banner)?.[1]}.0.0.0`;
  const engine = `AppleWebKit/537.36 (KHTML, like Gecko) Chrome/${version} Safari/537.36`;
  return `Mozilla/5.0 (X11; Linux x86_64) ${engine}${banner.includes('Edge') ? ` Edg/${version}` : ''}`;
}

/**
 * How the browser presents itself to pages. It is set for the whole process, and not tab by tab, so that frames,
 * workers and the first request of a popup all agree.
 */
export function identityFlags(spec: Identity): { args: string[]; env: Record<string, string> } {
  const args = [spec.stealth ? '--disable-blink-features=AutomationControlled' : '--enable-automation'];
  const env: Record<string, string> = {};
  const userAgent =
    spec.userAgent ?? (spec.stealth && spec.headless ? headedUserAgent(spec.executablePath) : undefined);
  if (userAgent) args.push(`--user-agent=${userAgent}`);
  if (spec.locale) {
    const { baseName, language } = new Intl.Locale(spec.locale);
    args.push(`--lang=${baseName}`, `--accept-lang=${[...new Set([baseName, language])].join(',')}`);
    env.LANGUAGE = baseName.replaceAll('-', '_');
  }
  // ICU knows a zone only in its exact case, which Intl restores.
  if (spec.timezone) env.TZ = new Intl.DateTimeFormat('en', { timeZone: spec.timezone }).resolvedOptions().timeZone;
  return { args, env };
}
