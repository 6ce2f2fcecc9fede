import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { systemCodeOf } from '../base/errors.ts';
import { seal, unseal } from '../base/seal.ts';
import { createDiskReserve } from './disk-reserve.ts';

/**
 * Wheelhouse's own files in a profile, encrypted with a key that the hub sends over the link and that no disk holds.
 * The key has always arrived by the time a session opens. Code that runs earlier waits for `unlocked`.
 */
export interface SealedFiles {
  /** Undefined if there is no such file. Throws if it was altered, or written with another key. */
  read(name: string): string | undefined;
  /**
   * Replaces the file whole or not at all. Throws as `writeFileSync` does, for example on a full disk. With `reserve`,
   * room is set aside so that later versions can be written on a full disk too.
   */
  write(name: string, text: string, options?: { reserve?: boolean }): void;
  /** Needs no key. */
  exists(name: string): boolean;
  unlock(key: Buffer): void;
  unlocked: Promise<void>;
}

function readIfExists(path: string): string | undefined {
  try {
    return readFileSync(path, 'utf8');
  } catch (error) {
    if (systemCodeOf(error) === 'ENOENT') return undefined;
    throw error;
  }
}

/** `name` is stored as `wheelhouse-NAME.sealed`. Version 0.1.0's plain `wheelhouse-NAME.json` is read until then. */
export function createSealedFiles(profile: string): SealedFiles {
  const sealedPath = (name: string) => join(profile, `wheelhouse-${name}.sealed`);
  const plainPath = (name: string) => join(profile, `wheelhouse-${name}.json`);
  const reserveOf = (name: string) => createDiskReserve(join(profile, `wheelhouse-${name}.reserve`));
  let key: Buffer | undefined;
  let onUnlocked: () => void;

  function requireKey(): Buffer {
    if (!key) throw new Error("The hub has not sent the profile's key yet.");
    return key;
  }

  return {
    unlocked: new Promise((resolve) => {
      onUnlocked = resolve;
    }),
    unlock(given) {
      key ??= given;
      onUnlocked();
    },
    exists: (name) => existsSync(sealedPath(name)) || existsSync(plainPath(name)),
    read(name) {
      const sealed = reserveOf(name).read() ?? readIfExists(sealedPath(name));
      return sealed === undefined ? readIfExists(plainPath(name)) : unseal(requireKey(), name, sealed);
    },
    write(name, text, { reserve = false } = {}) {
      const path = sealedPath(name);
      const sealed = seal(requireKey(), name, text);
      try {
        writeFileSync(`${path}.new`, sealed, { mode: 0o600 });
        renameSync(`${path}.new`, path);
      } catch (error) {
        if (reserve && reserveOf(name).write(sealed)) return;
        throw error;
      }
      if (reserve) reserveOf(name).reset(sealed.length);
      for (const plain of [plainPath(name), `${plainPath(name)}.new`]) rmSync(plain, { force: true });
    },
  };
}
