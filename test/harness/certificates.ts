import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

/** A new private authority, and a certificate from it for loopback. */
export function privateAuthority(folder) {
  const make = (name, ...more) => {
    const key = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-nodes', '-keyout', `${name}.key`];
    const certificate = ['-x509', '-days', '2', '-subj', `/CN=${name}`, '-out', `${name}.pem`];
    execFileSync('openssl', ['req', ...key, ...certificate, ...more], { cwd: folder, stdio: 'pipe' });
  };
  make('authority');
  const extensions = ['subjectAltName=DNS:localhost,IP:127.0.0.1', 'basicConstraints=CA:FALSE'];
  make('site', '-CA', 'authority.pem', '-CAkey', 'authority.key', ...extensions.flatMap((line) => ['-addext', line]));
  return {
    authorityFile: join(folder, 'authority.pem'),
    tls: { key: readFileSync(join(folder, 'site.key')), cert: readFileSync(join(folder, 'site.pem')) },
  };
}
