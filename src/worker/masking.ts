export const MASK = '•••';

/** Keeps passwords, one-time codes and stored secrets out of what leaves the worker. It prevents accidents only. */
export interface Masker {
  remember(secret: string): void;
  /** For a value that may be half typed. Returns the way to take it back. */
  rememberForNow(secret: string): () => void;
  mask(text: string): string;
  /** Masks every string inside plain data. */
  maskData<T>(data: T): T;
}

// A shorter secret, such as "admin", is too common a word to blank everywhere: it is masked only as a field's value.
const MIN_LENGTH_ANYWHERE = 6;
const MAX_REMEMBERED = 200;

const isMaskable = (secret: string) => secret.length >= 3 && secret.length <= 4096;
const escapeRegExp = (text: string) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

function spellings(secret: string): string[] {
  const bytes = Buffer.from(secret);
  const percent = encodeURIComponent(bytes.toString());
  const json = JSON.stringify(secret).slice(1, -1);
  const html = secret.replace(/&/g, '&amp;').replace(/</g, '&lt;').replace(/>/g, '&gt;');
  const plain = [
    secret,
    percent,
    percent.replace(/%[0-9A-F]{2}/g, (escaped) => escaped.toLowerCase()),
    new URLSearchParams({ v: secret }).toString().slice('v='.length),
    json,
    json.replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`),
    html,
    html.replace(/"/g, '&quot;'),
  ];
  if (secret.length < MIN_LENGTH_ANYWHERE) return plain;
  // Inside longer base64, such as a Basic header, a secret starts at any of three offsets.
  const base64 = [0, 1, 2].flatMap((skip) => {
    const groups = bytes.subarray(skip, skip + Math.floor((bytes.length - skip) / 3) * 3);
    return groups.length < 6 ? [] : [groups.toString('base64'), groups.toString('base64url')];
  });
  return [...plain, bytes.toString('base64'), bytes.toString('hex'), ...base64];
}

function patternFor(secrets: Iterable<string>): RegExp {
  const alternatives = [...secrets].flatMap((secret) =>
    [...new Set(spellings(secret))].map((spelling) => ({
      length: spelling.length,
      source:
        secret.length >= MIN_LENGTH_ANYWHERE
          ? escapeRegExp(spelling)
          : `(?<=\\w=|":\\s?"|"\\r\\n\\r\\n)${escapeRegExp(spelling)}(?=$|[&"\\r\\n])`,
    })),
  );
  // Longest first, so that a secret that begins with another is masked whole.
  alternatives.sort((a, b) => b.length - a.length);
  return new RegExp(alternatives.map(({ source }) => source).join('|'), 'g');
}

export function createMasker(): Masker {
  const secrets = new Set<string>();
  const drafts = new Set<{ secret: string }>();
  const knowsNone = () => secrets.size + drafts.size === 0;
  let pattern: RegExp | undefined;

  function mask(text: string): string {
    if (knowsNone()) return text;
    pattern ??= patternFor([...secrets, ...[...drafts].map(({ secret }) => secret)]);
    return text.replace(pattern, MASK);
  }

  function maskValue(value: unknown): unknown {
    if (typeof value === 'string') return mask(value);
    if (Array.isArray(value)) return value.map(maskValue);
    if (typeof value !== 'object' || value === null) return value;
    return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, maskValue(inner)]));
  }

  return {
    remember(secret) {
      if (!isMaskable(secret) || secrets.has(secret)) return;
      secrets.add(secret);
      for (const oldest of secrets) {
        if (secrets.size <= MAX_REMEMBERED) break;
        secrets.delete(oldest);
      }
      pattern = undefined;
    },
    rememberForNow(secret) {
      const draft = { secret };
      if (isMaskable(secret)) drafts.add(draft);
      pattern = undefined;
      return () => {
        drafts.delete(draft);
        pattern = undefined;
      };
    },
    mask,
    maskData: <T>(data: T) => (knowsNone() ? data : (maskValue(data) as T)),
  };
}
