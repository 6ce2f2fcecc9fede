import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** Chromium fetches a dictionary from its vendor at the first typing, even where policy has switched spelling off. */
const PREFERENCES = { spellcheck: { dictionaries: [], dictionary: '' } };

/** Gives a new profile the settings that no flag or policy reaches. */
export function seedPreferences(profile: string): void {
  const path = join(profile, 'Default', 'Preferences');
  if (existsSync(path)) return;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, JSON.stringify(PREFERENCES));
}
