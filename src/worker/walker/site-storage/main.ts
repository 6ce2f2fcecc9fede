// A bundle of its own, for the hidden page through which a browser is copied. No site's script runs there.
import { createReader } from './reader.ts';
import { createWriter } from './writer.ts';

Object.assign(globalThis, { read: createReader(), write: createWriter() });
