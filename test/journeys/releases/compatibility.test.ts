// Each archive in test/fixtures/releases holds a data folder that a release made, and the names that it offered.
// `npm run record-release` adds the present version's.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { PACKAGE_ROOT, VERSION } from '../../../src/base/installation.ts';
import { apiCaller, startHub } from '../../harness/hub.ts';
import { PASSWORD, startMembersSite } from '../../harness/members-site.ts';
import { publicNames } from '../../harness/public-names.ts';
import { temporaryFolder } from '../../harness/temporary.ts';

const RELEASES = join(PACKAGE_ROOT, 'test/fixtures/releases');
const ORIGIN = 'https://bank.example';
/** In the schema of 0.1.0, but in no reply: an intent that had it was never put to a person. */
const NEVER_SENT = /^route .*\.intent\.aside$/;

let site;
beforeAll(async () => {
  site = await startMembersSite();
});
afterAll(() => site.close());

async function record() {
  const dataDir = temporaryFolder();
  const hub = await startHub({
    sites: [site],
    dataDir,
    settings: { limits: { decision_wait: 0, request_lifetime: '36500d' } },
  });
  const agent = await hub.connect();
  const { api } = await hub.signIn();
  await site.signIn(agent, 'ada');
  await agent.ok('browser_navigate', { url: 'about:blank' });
  await agent.ok('browser_files', { action: 'put', name: 'notes.txt', content: 'Grüße' });
  await agent.fails('ask_human', { action: 'confirm', question: 'Still there?' });
  await api('PUT', '/api/secrets/bank', { origins: [ORIGIN], password: PASSWORD });
  await hub.addUser('bea', 'viewer');
  await api('PUT', '/api/browsers/default/shares/bea', { level: 'watch' });
  await agent.ok('browser_control', { action: 'stop' });
  const facts = { token: hub.token, journal: await hub.journal(), names: await publicNames(hub.routes) };
  await hub.close({ leaveRunning: true });
  writeFileSync(join(dataDir, 'release.json'), JSON.stringify(facts, null, 1));
  const leftOut = ['*Cache*', '*.pma', 'boot', 'sandbox.log'].map((name) => `--exclude=${name}`);
  execFileSync('tar', [
    '-czf',
    join(RELEASES, `${VERSION}.tar.gz`),
    '--owner=0',
    '--group=0',
    ...leftOut,
    '-C',
    dataDir,
    '.',
  ]);
}

if (process.env.RECORD_RELEASE) {
  mkdirSync(RELEASES, { recursive: true });
  test(`records ${VERSION}`, record);
}

test.for(readdirSync(RELEASES))(
  "data stored by %s opens whole, and all of that release's public names still exist",
  async (archive) => {
    const dataDir = temporaryFolder();
    execFileSync('tar', ['-xzf', join(RELEASES, archive), '-C', dataDir]);
    const released = JSON.parse(readFileSync(join(dataDir, 'release.json'), 'utf8'));
    const hub = await startHub({
      sites: [site],
      dataDir,
      settings: { limits: { journal_retention: 0, thumbnail_retention: 0 } },
    });
    onTestFinished(() => hub.close());

    const names = new Set(await publicNames(hub.routes));
    expect(released.names.length).toBeGreaterThan(1000);
    expect(released.names.filter((name) => !names.has(name) && !NEVER_SENT.test(name))).toEqual([]);

    expect((await hub.journal()).slice(0, released.journal.length)).toMatchObject(released.journal);
    const [{ entry_id }] = (await hub.api('GET', '/api/browsers/default/thumbnails')).json.items;
    const picture = await hub.api('GET', `/api/browsers/default/thumbnails/${entry_id}`);
    expect(picture.text.slice(1, 4)).toBe('PNG');
    const agent = await hub.connect({ token: released.token });
    expect(await agent.ok('browser_navigate', { url: site.url() })).toContain('Signed in as ada');
    expect(await agent.ok('browser_files', { action: 'read', name: 'notes.txt' })).toContain('Grüße');
    const { people, secrets } = hub.services.accounts;
    expect(
      await secrets.reveal(await people.get('owner'), {
        form: 'secret',
        name: 'bank',
        origin: ORIGIN,
        field: 'password',
      }),
    ).toBe(PASSWORD);
    const bea = apiCaller(hub.url, (await hub.signIn('bea')).headers);
    expect((await bea('GET', '/api/browsers')).json.items).toMatchObject([{ name: 'default', access: 'watch' }]);
    expect((await bea('GET', '/api/requests')).json.items).toMatchObject([{ summary: 'Still there?' }]);
  },
);
