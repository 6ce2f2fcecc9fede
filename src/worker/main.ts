import { mkdirSync, readFileSync } from 'node:fs';
import { messageOf } from '../base/errors.ts';
import { personStepped } from '../protocol/commands/takeover.ts';
import { workerSpecSchema } from '../protocol/launch.ts';
import type { WorkerHost } from './call.ts';
import { joinCluster } from './cluster/worker-listener.ts';
import { createDispatch } from './dispatch.ts';
import { createEventOutbox } from './event-outbox.ts';
import { serveStaging } from './files/staging-server.ts';
import { createPolicyState } from './guard/policy-state.ts';
import { startLinkServer } from './link-server.ts';
import { createWorkerLog } from './log.ts';
import { createMasker } from './masking.ts';
import { startProcesses } from './processes/processes.ts';
import { startRelay, throughSocket } from './relay.ts';
import { createSealedFiles } from './sealed-files.ts';
import { keepSecretsSaved } from './secrets/known-secrets.ts';
import { maskResult } from './secrets/mask-result.ts';
import { forgetTabsOf } from './session/saved-tabs.ts';
import { createActivityLog } from './takeover/activity-log.ts';
import { createTakeoverState } from './takeover/state.ts';

const [specFile = ''] = process.argv.slice(2);
const spec = workerSpecSchema.parse(JSON.parse(readFileSync(specFile, 'utf8')));
mkdirSync(spec.paths.scratch, { recursive: true });

const masker = createMasker();
const log = createWorkerLog(masker);
const outbox = createEventOutbox();
const takeover = createTakeoverState();
const host: WorkerHost = {
  spec,
  masker,
  policy: createPolicyState(),
  takeover,
  takeoverActivity: createActivityLog(takeover, masker, (step) => host.emit(personStepped, step)),
  sealedFiles: createSealedFiles(spec.paths.profile),
  refs: { next: spec.firstRef },
  webSockets: new Map(),
  emit: (event, data) => outbox.add(event.name, event.unmasked ? data : maskResult(masker, event.data, data)),
  lastEventHandled: outbox.lastAcknowledged,
  log: (message) => log.write('worker', message),
};

// A page can vanish under any pending Playwright call. That must not cost every other tab its refs.
process.on('unhandledRejection', (reason) => host.log(`Unhandled rejection: ${messageOf(reason)}`));

host.log(`Starting generation ${spec.generation}.`);
const { closedSeats = [] } = spec;
if (closedSeats.length > 0) void host.sealedFiles.unlocked.then(() => forgetTabsOf(host, closedSeats));
void host.sealedFiles.unlocked.then(() => keepSecretsSaved(masker.secrets, host.sealedFiles, host.log));
const cluster =
  spec.cluster &&
  (await joinCluster(spec, spec.cluster).catch((error) => {
    host.log(messageOf(error));
    process.exit(1);
  }));
const processes = startProcesses(
  host,
  log,
  await startRelay(cluster?.dialProxy ?? throughSocket(spec.paths.egressSocket)),
);
await serveStaging(spec, host.webSockets);
await startLinkServer(host, createDispatch(host, processes), outbox);
if (cluster) {
  // A cluster ends pods without asking the hub, as when it drains a node. Only an orderly exit saves pages' storage.
  process.once('SIGTERM', () => processes.close().finally(() => process.exit(0)));
  await cluster.listen();
}
