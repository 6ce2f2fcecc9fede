import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { chromiumPolicy } from '../../src/runtimes/chromium-policy.ts';
import { findBrowser } from '../../src/runtimes/local/programs.ts';
import { identityFlags } from '../../src/worker/identity/identity-flags.ts';
import { chromiumFlags } from '../../src/worker/processes/chromium-flags.ts';

// Chromium ignores a flag, feature or policy that it does not know, so a wrong name switches a guard off in silence.

const executablePath = findBrowser('chromium', undefined);

function everyFlag() {
  return [true, false].flatMap((on) => {
    const spec = {
      executablePath,
      paths: {},
      headless: on,
      chromiumSandbox: on,
      privateLoopback: on,
      stealth: on,
      userAgent: 'a',
      locale: 'de',
    };
    return [...chromiumFlags(spec, 1, { poolBytes: 1, cacheBytes: 1 }), ...identityFlags(spec).args];
  });
}

/** A flag's own name; and for a list such as `--enable-features=A,B:Parameter/1`, the features and their parameters. */
function namesIn(flag) {
  const [, name, value = ''] = /^--([^=]+)(?:=(.*))?$/.exec(flag);
  if (name.endsWith('-features')) return [name, ...value.split(/[,:]/).map((part) => part.split('/')[0])];
  return /^\w[a-z_-]{4,}$/.test(value) && value !== 'undefined' ? [name, value] : [name];
}

/** Each must be a whole string of the program. That of a feature may carry the `k` of its constant. */
function unknownAmong(names) {
  const pattern = new RegExp(`(?<![ -~])k?(${names.join('|')})\\0`, 'g');
  const known = new Set(Array.from(readFileSync(executablePath, 'latin1').matchAll(pattern), ([, name]) => name));
  return names.filter((name) => !known.has(name));
}

test('the installed Chromium knows every flag, feature and policy that it is given', () => {
  const names = [...new Set([...everyFlag().flatMap(namesIn), ...Object.keys(chromiumPolicy([]))])];
  expect(names).toEqual(expect.arrayContaining(['disable_non_proxied_udp', 'PoolSizeBytes', 'URLBlocklist']));
  const wrong = ['force-webrtc-ip-handling-policy', 'ip-handling-policy', 'webrtc-ip-handling'];
  expect(unknownAmong([...names, ...wrong])).toEqual(wrong);
}, 60_000);
