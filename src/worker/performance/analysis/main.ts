// A process of its own. It reads a job and Chromium's trace from its input, writes the tab's masked trace to its
// output, and the analysis to descriptor 3.
import 'core-js/actual/iterator/index.js';
import { createWriteStream } from 'node:fs';
import { createInterface } from 'node:readline';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import { createMasker } from '../../masking.ts';
import type { Analysis, Job } from './job.ts';
import { measure } from './metrics.ts';
import { BROWSER_EVENTS, ownEvents } from './own-events.ts';
import type { TraceEvent } from './trace-event.ts';
import { traceFile } from './trace-file.ts';

/** Chromium gives what is still running no length. The engine would drop it, and with it the task that froze a page. */
function endUnfinished(events: TraceEvent[]): void {
  const end = events.reduce((latest, { ts, dur = 0 }) => Math.max(latest, ts + dur), 0);
  for (const event of events) if (event.ph === 'B') Object.assign(event, { ph: 'X', dur: end - event.ts });
}

/** Chromium writes one event a line, with the names of its processes first. The list ends on the last event's line. */
async function readInput() {
  let job: Job | undefined;
  const events: TraceEvent[] = [];
  const notRenderers = new Set<number>();
  for await (const line of createInterface({ input: process.stdin })) {
    job ??= JSON.parse(line);
    if (!line.startsWith('{"args":')) continue;
    const event: TraceEvent = JSON.parse(line.replace(/(,|\],"metadata":|\]\})$/, ''));
    if (event.name === 'process_name' && event.args?.name !== 'Renderer') notRenderers.add(event.pid);
    if (event.ph === 'M' || !notRenderers.has(event.pid) || BROWSER_EVENTS.has(event.name)) events.push(event);
  }
  if (!job) throw new Error('No job was given.');
  endUnfinished(events);
  return { job, ...ownEvents(events, job.frames) };
}

const { job, events, addresses, mainProcess, shared } = await readInput();
const masker = createMasker();
for (const secret of job.secrets) masker.secrets.addDraft(secret);

// The file comes first, since the engine changes the events that it reads.
const file = traceFile(events, masker.maskFrom(addresses));
await (job.compress ? pipeline(file, createGzip(), process.stdout) : pipeline(file, process.stdout));

const analysis: Analysis = { report: { ...(await measure(events, mainProcess)), sharedProcess: shared }, addresses };
await pipeline([JSON.stringify(analysis)], createWriteStream('', { fd: 3 }));
