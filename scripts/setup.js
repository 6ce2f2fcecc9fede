import { setUp } from './setup/set-up.js';

if (await setUp(['run'])) console.error('Ready. `node bin/wheelhouse.js` is the wheelhouse command.');
else process.exitCode = 1;
