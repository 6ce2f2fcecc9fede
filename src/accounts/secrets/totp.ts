import { Secret, TOTP, URI } from 'otpauth';
import { WheelhouseError } from '../../base/errors.ts';

// Shorter than any site's seed, and longer than a code pasted by mistake.
const LEAST_SEED_BYTES = 10;

function parse(seed: string): TOTP | undefined {
  try {
    const generator = /^otpauth:/i.test(seed)
      ? URI.parse(seed)
      : new TOTP({ secret: Secret.fromBase32(seed.replace(/[\s-]/g, '')) });
    const usable = generator instanceof TOTP && generator.secret.bytes.length >= LEAST_SEED_BYTES;
    return usable && generator.digits <= 10 ? generator : undefined;
  } catch {
    // The library's message may quote the seed.
    return undefined;
  }
}

function generatorOf(seed: string): TOTP {
  const generator = parse(seed.trim());
  if (generator) return generator;
  throw new WheelhouseError('invalid_argument', 'That is not a seed for one-time codes (TOTP).', {
    next: "Paste the set-up key that the site shows beside its QR code, or the code's otpauth://totp/ address.",
    details: { field: 'totp_seed' },
  });
}

/** Takes Base32, with any spacing, or an `otpauth://` address. Gives the latter, which also holds digits and period. */
export const normalizeSeed = (seed: string): string => generatorOf(seed).toString();

export const currentCode = (seed: string): string => generatorOf(seed).generate();
