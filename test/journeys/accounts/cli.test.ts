import { expect, onTestFinished, test } from 'vitest';
import { bearer } from '../../harness/accounts.ts';
import { cookieFrom, startHub } from '../../harness/hub.ts';
import { runCommand } from '../../harness/run-command.ts';
import { withSessionKey } from '../../harness/sessions.ts';
import { temporaryFolder } from '../../harness/temporary.ts';

const commandsOn =
  (dataDir) =>
  (line, ...more) =>
    runCommand([...line.split(' '), ...more, '--data-dir', dataDir]);

test('accounts and tokens are made before a hub runs, and changed while it does', async () => {
  const dataDir = temporaryFolder();
  const run = commandsOn(dataDir);
  const json = async (line) => JSON.parse((await run(line, '--json')).stdout);
  expect(await json('user add Ada --role operator')).toMatchObject({ name: 'ada', role: 'operator' });
  const made = await run(
    'token create --user ada --browser default --tools core,PDF --expires 30d --name',
    'ci\u001b[2J',
  );
  const id = /tok_\w+/.exec(made.stderr)[0];

  const hub = await startHub({ dataDir });
  onTestFinished(() => hub.close());
  const callerOf = (token) => hub.services.accounts.identify(bearer(token));
  const { browserId, ...caller } = await callerOf(made.stdout.trim());
  expect([caller, await hub.services.browsers.get(browserId)]).toMatchObject([
    { toolsets: ['core', 'pdf'] },
    { name: 'default' },
  ]);

  const [link, rotated] = await Promise.all([json('user link ada'), json(`token rotate ${id} --overlap 0`)]);
  const me = await fetch(`${hub.url}/api/me`, { headers: withSessionKey({ cookie: await cookieFrom(link.url) }) });
  expect(await me.json()).toMatchObject({ name: 'ada', kind: 'person' });
  expect(await callerOf(made.stdout.trim())).toBeUndefined();
  expect((await run('token list --user ada')).stdout).toMatch(
    new RegExp(`\n${rotated.id} +ci\\\\u001b\\[2J +ada +core,pdf +${browserId} `),
  );

  const stream = await fetch(`${hub.url}/sse`, { headers: bearer(rotated.token) });
  expect(stream.status).toBe(200);
  await run(`token revoke ${rotated.id}`);
  // This settles only once the hub has ended the stream.
  await stream.text();

  expect((await run('user remove ada')).stdout).toBe('Removed ada.\n');
  expect([await hub.services.browsers.get(browserId), await hub.services.accounts.people.find('ada')]).toEqual([
    undefined,
    undefined,
  ]);
});

test('user role, list, enable and invite take effect in a running hub', async () => {
  const dataDir = temporaryFolder();
  const run = commandsOn(dataDir);
  const hub = await startHub({ dataDir });
  onTestFinished(() => hub.close());
  await hub.addUser('ada', 'viewer');
  const headers = bearer(await hub.tokenFor('ada'));
  const me = () => fetch(`${hub.url}/api/me`, { headers });

  await hub.services.accounts.people.disable('ada');
  expect((await run('user role ada operator')).stdout).toBe('ada has the operator role.\n');
  expect((await run('user list')).stdout).toMatch(/^ada +operator +disabled /m);
  expect((await me()).status).toBe(401);
  const [enabled, invited] = await Promise.all([run('user enable ada'), run('user invite --role viewer --json')]);
  expect(enabled.stdout).toBe('Enabled ada.\n');
  expect(await (await me()).json()).toMatchObject({ name: 'ada', role: 'operator' });
  const [origin, code] = JSON.parse(invited.stdout).url.split('/invite/');
  expect(await (await fetch(`${origin}/api/auth/invitation?code=${code}`)).json()).toMatchObject({ role: 'viewer' });
});

test('an error gives a next step, and a usage error exits with 2', async () => {
  const run = commandsOn(temporaryFolder());
  const answers = await Promise.all(
    [
      'user disable owner',
      'token create --browser shop',
      'token create --tools cor',
      'token create --expires soon',
    ].map((line) => run(line)),
  );
  expect(answers).toEqual([
    { code: 1, stdout: '', stderr: 'owner is the only admin.\nMake another account an admin first.\n' },
    { code: 1, stdout: '', stderr: expect.stringContaining('wheelhouse browser start shop --user owner') },
    { code: 2, stdout: '', stderr: expect.stringContaining('The toolsets are core, unified') },
    { code: 2, stdout: '', stderr: expect.stringContaining('such as 30d') },
  ]);
});
