import { z } from 'zod';
import { createListeners } from '../../base/listeners.ts';
import type { SealedFiles } from '../sealed-files.ts';
import { SECRET_KINDS, type SecretKind } from '../walker/model.ts';
import type { Span } from '../walker/occurrences.ts';
import { covers } from './sites.ts';
import { finderOf } from './spellings.ts';

export const secretSchema = z.object({ value: z.string(), kind: z.enum(SECRET_KINDS), site: z.string() });
export type Secret = z.infer<typeof secretSchema>;

export interface KnownSecret extends Secret {
  find(text: string): Span[];
}

/** Every secret that has entered this browser, each with the site that it went to. */
export interface KnownSecrets {
  add(secret: Secret): void;
  /** For a value that may be half typed. Returns the function that takes it back. */
  addDraft(secret: Secret): () => void;
  all(): readonly KnownSecret[];
  /** Those that belong to any of the sites. */
  of(sites: readonly string[]): KnownSecret[];
  /** Returns the function that stops listening. */
  onChange(listener: () => void): () => void;
}

const MAX_KNOWN = 1000;
const MAX_LENGTH = 10_000;
const FILE = 'secrets';

const rankOf = (kind: SecretKind) => SECRET_KINDS.indexOf(kind);
const isUsable = ({ value }: Secret) => value.trim() !== '' && value.length <= MAX_LENGTH;
const withFinder = (secret: Secret): KnownSecret => ({ ...secret, find: finderOf(secret.value, secret.kind) });

export function createKnownSecrets(): KnownSecrets {
  const finished = new Map<string, KnownSecret>();
  const drafts = new Set<KnownSecret>();
  const listeners = createListeners<void>();
  let all: KnownSecret[] = [];

  function changed(): void {
    all = [...finished.values(), ...drafts];
    listeners.emit();
  }

  /**
   * Evicts the oldest secret of the least sensitive kind, so that a page full of password fields cannot push out a
   * person's secret.
   */
  function forgetOne(): void {
    const [key] = [...finished].reduce((low, each) => (rankOf(each[1].kind) < rankOf(low[1].kind) ? each : low));
    finished.delete(key);
  }

  return {
    add(secret) {
      const key = `${secret.site} ${secret.value}`;
      const known = finished.get(key);
      if (!isUsable(secret) || (known && rankOf(known.kind) >= rankOf(secret.kind))) return;
      finished.set(key, withFinder(secret));
      if (finished.size > MAX_KNOWN) forgetOne();
      changed();
    },
    addDraft(secret) {
      if (!isUsable(secret)) return () => {};
      const draft = withFinder(secret);
      drafts.add(draft);
      changed();
      return () => void (drafts.delete(draft) && changed());
    },
    all: () => all,
    of: (sites) => all.filter(({ site }) => sites.some((inner) => covers(site, inner))),
    onChange: listeners.add,
  };
}

/** Keeps an encrypted copy in the profile, because a site goes on showing a secret after the browser has slept. */
export function keepSecretsSaved(secrets: KnownSecrets, files: SealedFiles, log: (message: string) => void): void {
  try {
    for (const secret of secretSchema.array().parse(JSON.parse(files.read(FILE) ?? '[]'))) secrets.add(secret);
  } catch {
    // The parser's message would quote a secret.
    log('The list of values to mask could not be read.');
  }
  let saving = false;
  secrets.onChange(() => {
    if (saving) return;
    saving = true;
    queueMicrotask(() => {
      saving = false;
      try {
        files.write(FILE, JSON.stringify(secrets.all()));
      } catch {
        log('The list of values to mask could not be saved.');
      }
    });
  });
}
