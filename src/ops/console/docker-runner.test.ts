import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { temporaryFolder } from '../../../test/harness/temporary.ts';
import { consoleSchema } from '../../config/sections/ops.ts';
import { createDockerRunner } from './docker-runner.ts';

const runnerAt = (docker_host) => createDockerRunner(consoleSchema.parse({ container_name: 'web', docker_host }));

test('a command that survives the kill is not reported as ended, and its arguments reach no shell', async () => {
  const socket = join(temporaryFolder(), 'docker.sock');
  const cancel = new AbortController();
  const created = [];
  const engine = createServer(async (request, response) => {
    if (request.url === '/containers/web/exec') {
      response.end(JSON.stringify({ Id: `e${created.push(await json(request))}` }));
    } else if (request.url === '/exec/e1/start') {
      cancel.abort(new Error('Cancelled'));
    } else {
      response.end(request.method === 'GET' ? '{"Running":true,"ExitCode":null}' : '');
    }
  });
  onTestFinished(() => void engine.close());
  await once(engine.listen(socket), 'listening');

  const run = runnerAt(`unix://${socket}`)(['console', 'app:import'], () => {}, cancel.signal);
  await expect(run).rejects.toMatchObject({ code: 'outcome_unknown', details: { container_name: 'web' } });
  const [command, ...killers] = created;
  expect(command).toMatchObject({ Cmd: ['console', 'app:import'], AttachStdin: false });
  expect(killers[0].Cmd.at(-1)).toBe(command.Env.at(-1));
  expect(JSON.stringify(killers)).not.toContain('app:import');
});

test('an engine that is not on a unix socket is refused, not dialled', async () => {
  const run = runnerAt('tcp://127.0.0.1:1')(['console'], () => {}, new AbortController().signal);
  await expect(run).rejects.toMatchObject({ code: 'failed_precondition' });
});
