import { setUp } from './setup/set-up.js';

// The settings may name programs that set-up does not know of, so the hub has the last word.
if (!(await setUp(['run']))) console.error('Starting all the same; browsers may not start until that is mended.\n');

// The hub runs in this very process, which npm started by `exec`: nothing stands between it and a signal.
process.argv.splice(2, 0, 'serve');
await import('../bin/wheelhouse.js');
