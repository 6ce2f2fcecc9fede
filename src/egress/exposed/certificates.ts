// The hub reads HTTPS requests to exposed ports, to know which page sent them. For that, browsers trust an authority
// of the hub's own, which can vouch for localhost and nothing else. Node can read X.509 but not write it.
import {
  createECDH,
  createHmac,
  createPrivateKey,
  createPublicKey,
  generateKeyPairSync,
  type KeyObject,
  randomBytes,
  sign,
  X509Certificate,
} from 'node:crypto';
import type { Keys } from '../../accounts/keys.ts';
import { addressOf } from '../../protocol/address-rule.ts';

const hex = (text: string) => Buffer.from(text, 'hex');

/** One DER value, of less than 64 kB. */
function der(tag: number, ...parts: Buffer[]): Buffer {
  const body = Buffer.concat(parts);
  const size = body.length;
  const length = size < 0x80 ? [size] : size < 0x100 ? [0x81, size] : [0x82, size >> 8, size & 0xff];
  return Buffer.concat([Buffer.of(tag, ...length), body]);
}

const sequence = (...parts: Buffer[]) => der(0x30, ...parts);
const TRUE = der(0x01, hex('ff'));
const OID = {
  commonName: der(0x06, hex('550403')),
  ecdsaWithSha256: der(0x06, hex('2a8648ce3d040302')),
  subjectAltName: der(0x06, hex('551d11')),
  basicConstraints: der(0x06, hex('551d13')),
  nameConstraints: der(0x06, hex('551d1e')),
};

const nameOf = (text: string) => sequence(der(0x31, sequence(OID.commonName, der(0x0c, Buffer.from(text)))));
const criticalExtension = (oid: Buffer, value: Buffer) => sequence(oid, TRUE, der(0x04, value));
const dnsName = (name: string) => der(0x82, Buffer.from(name));
const ipAddress = (bytes: Buffer) => der(0x87, bytes);

const AUTHORITY_NAME = nameOf('Wheelhouse exposed ports');
// RFC 5280 gives this end to a certificate that does not expire.
const VALIDITY = sequence(der(0x17, Buffer.from('200101000000Z')), der(0x18, Buffer.from('99991231235959Z')));
const LOOPBACK_NAMES = [
  dnsName('localhost'),
  ipAddress(hex('7f000001ffffffff')),
  ipAddress(hex(`${'00'.repeat(15)}01${'ff'.repeat(16)}`)),
];

function issue(authorityKey: KeyObject, subject: Buffer, publicKey: KeyObject, extensions: Buffer[]): string {
  const version3 = der(0xa0, der(0x02, hex('02')));
  const serial = der(0x02, hex('01'), randomBytes(12));
  const algorithm = sequence(OID.ecdsaWithSha256);
  const key = publicKey.export({ type: 'spki', format: 'der' });
  const extended = der(0xa3, sequence(...extensions));
  const signed = sequence(version3, serial, algorithm, AUTHORITY_NAME, VALIDITY, subject, key, extended);
  const signature = der(0x03, hex('00'), sign('sha256', signed, authorityKey));
  return new X509Certificate(sequence(signed, algorithm, signature)).toString();
}

/** Derived, so that every replica and every later hub has the key that a running browser trusts. */
function authorityKeyOf({ secrets }: Pick<Keys, 'secrets'>): KeyObject {
  // One byte short, which keeps it below the order of the curve.
  const scalar = createHmac('sha256', secrets).update('localhost authority').digest().fill(0, 0, 1);
  const curve = createECDH('prime256v1');
  curve.setPrivateKey(scalar);
  const point = curve.getPublicKey();
  const [d, x, y] = [scalar, point.subarray(1, 33), point.subarray(33)].map((bytes) => bytes.toString('base64url'));
  return createPrivateKey({ format: 'jwk', key: { kty: 'EC', crv: 'P-256', d, x, y } });
}

/** In PEM, for browsers to trust. */
export function localhostAuthority(keys: Pick<Keys, 'secrets'>): string {
  const key = authorityKeyOf(keys);
  const permitted = der(0xa0, ...LOOPBACK_NAMES.map((name) => sequence(name)));
  return issue(key, AUTHORITY_NAME, createPublicKey(key), [
    criticalExtension(OID.basicConstraints, sequence(TRUE)),
    criticalExtension(OID.nameConstraints, sequence(permitted)),
  ]);
}

/** A new key and its certificate, in PEM. */
export function certificateFor(keys: Pick<Keys, 'secrets'>, host: string) {
  const { privateKey, publicKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const address = addressOf(host);
  const name = address ? ipAddress(Buffer.from(address.toByteArray())) : dnsName(host);
  const extensions = [criticalExtension(OID.subjectAltName, sequence(name))];
  return {
    key: privateKey.export({ type: 'pkcs8', format: 'pem' }),
    cert: issue(authorityKeyOf(keys), nameOf('Exposed port'), publicKey, extensions),
  };
}
