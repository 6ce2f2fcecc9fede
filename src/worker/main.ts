import { mkdirSync, readFileSync } from 'node:fs';
import { messageOf } from '../base/errors.ts';
import { workerSpecSchema } from '../protocol/launch.ts';
import type { WorkerHost } from './call.ts';
import { createDispatch } from './dispatch.ts';
import { createEventOutbox } from './event-outbox.ts';
import { serveStaging } from './files/staging-server.ts';
import { startLinkServer } from './link-server.ts';
import { createWorkerLog } from './log.ts';
import { createMasker } from './masking.ts';
import { startParts } from './parts/parts.ts';
import { startRelay } from './relay.ts';

const [specFile = ''] = process.argv.slice(2);
const spec = workerSpecSchema.parse(JSON.parse(readFileSync(specFile, 'utf8')));
mkdirSync(spec.paths.scratch, { recursive: true });

const masker = createMasker();
const log = createWorkerLog(masker);
const outbox = createEventOutbox();
const host: WorkerHost = {
  spec,
  masker,
  refs: { next: spec.firstRef },
  emit: (event, data) => outbox.add(event.name, masker.maskData(data)),
  log: (message) => log.write('worker', message),
};

// A page can vanish under any pending Playwright call. That must not cost every other tab its refs.
process.on('unhandledRejection', (reason) => host.log(`Unhandled rejection: ${messageOf(reason)}`));

host.log(`Starting generation ${spec.generation}.`);
const parts = startParts(host, log, await startRelay(spec.paths.egressSocket));
await serveStaging(spec);
await startLinkServer(host, createDispatch(host, parts), outbox);
