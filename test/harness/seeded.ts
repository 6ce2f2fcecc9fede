// biome-ignore lint/style/noRestrictedImports: every other file takes it from here
import fc from 'fast-check';

/** Fixed, so that a property fails on every run or on none. `SEED=7` tries other cases. */
export const SEED = Number(process.env.SEED || 1);
if (!Number.isInteger(SEED)) throw new Error('SEED must be a whole number.');

fc.configureGlobal({ seed: SEED });

export { fc };
