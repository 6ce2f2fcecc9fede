import { z } from 'zod';
import { FINGERPRINT_FILE } from '../../accounts/keys.ts';
import { dumpSchema } from './store-dump.ts';

// An archive is laid out as a data folder is, but for these two in place of the database's own file.
export const MANIFEST_FILE = 'backup.json';
export const DUMP_FOLDER = 'store';

export const BROWSERS_FOLDER = 'browsers';

export const FORMAT = 1;

export const manifestSchema = z.object({
  format: z.int(),
  version: z.string(),
  created_at: z.int(),
  store: dumpSchema,
});
export type Manifest = z.infer<typeof manifestSchema>;

export const isKeyFile = (name: string) => name.endsWith('.key') || name === FINGERPRINT_FILE;

/** The top-level files of a data folder that a backup includes. `welcomed` keeps a restored hub from making a first token again. */
export const isBackedUpFile = (name: string) => isKeyFile(name) || ['.env', 'welcomed'].includes(name);
