import { pause } from '../../src/base/waiting.ts';
import { CALL_TIMEOUT_MS } from './target.ts';

const ROUTINE = 'order';
const ROWS = 3;
const POLL_MS = 200;
const MAX_RESUMES = 2;

export const isUnderWay = ({ state }) => ['queued', 'running', 'paused'].includes(state);
export const isResultsFile = (name) => name.startsWith(`${ROUTINE}-results-`);

export function saveRoutine(target, shop) {
  const steps = [
    { action: 'navigate', value: shop.url('/?client=routine&job={{job}}') },
    { action: 'click', locator: { role: 'button', name: 'Order {{job}}' } },
  ];
  const yaml = JSON.stringify({ version: 1, name: ROUTINE, params: { job: {} }, steps });
  return target.must('PUT', `/api/routines/${ROUTINE}`, { yaml });
}

/** Orders once for each row of a file, and resumes the run if a fault stops it. `api` has the client's own token. */
export async function runRoutine({ api, told }, key) {
  const ask = (...request) =>
    api(...request).then(
      ({ status, json }) => (status === 200 ? json : undefined),
      () => {},
    );
  const keys = Array.from({ length: ROWS }, (_, row) => key.replace('z', `r${row}y`));
  const rows_base64 = Buffer.from(['job', ...keys].join('\n')).toString('base64');
  let run = await ask('POST', '/api/routine-runs', { name: ROUTINE, rows: 'orders.csv', rows_base64 });
  told.runs.push({ id: run?.id, keys });
  if (!run) return pause(POLL_MS);
  const path = `/api/routine-runs/${run.id}`;
  // An outage ends only once each client has made further calls, so none may wait for a run until it is over.
  let movedAt = Date.now();
  for (let resumes = 0; isUnderWay(run) || (run.state === 'stopped' && resumes++ < MAX_RESUMES); ) {
    await pause(POLL_MS);
    if (run.state === 'stopped') await ask('POST', `${path}/resume`, {});
    const before = JSON.stringify(run.at);
    run = (await ask('GET', path)) ?? run;
    if (JSON.stringify(run.at) !== before) movedAt = Date.now();
    if (Date.now() - movedAt > CALL_TIMEOUT_MS) break;
  }
  return run.state === 'succeeded';
}
