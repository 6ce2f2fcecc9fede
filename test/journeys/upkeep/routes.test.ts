import { Validator } from '@seriousme/openapi-schema-validator';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { apiCaller, startHub } from '../../harness/hub.ts';

let hub;
beforeAll(async () => {
  hub = await startHub();
});
afterAll(() => hub?.close());

test('the OpenAPI document is valid, and has every route once', async () => {
  const { json: document } = await hub.api('GET', '/api/openapi.json');
  const validator = new Validator();
  expect(await validator.validate(structuredClone(document))).toEqual({ valid: true });
  validator.resolveRefs();

  const operations = Object.values(document.paths).flatMap(Object.values);
  const described = hub.routes.filter(({ endpoint }) => !endpoint.path.includes('*'));
  expect(new Set(operations.map(({ operationId }) => operationId)).size).toBe(described.length);

  expect(document.paths['/api/browsers/{id}/timeline'].get.parameters).toMatchObject([
    { name: 'id', in: 'path', required: true },
    { name: 'limit', in: 'query', required: false, schema: { type: 'integer', maximum: 500 } },
    { name: 'cursor' },
  ]);
  expect(document.paths['/healthz'].get.security).toEqual([]);
  expect(document.paths['/api/audit'].get.security).toEqual([{ cookie: [], sessionKey: [] }]);
});

test('a real failure has the shape that the document gives', async () => {
  const { json: document } = await hub.api('GET', '/api/openapi.json');
  const { properties, required } = document.components.responses.Failure.content['application/json'].schema;
  const { json: failure } = await hub.api('GET', '/api/audit');
  expect(Object.keys(properties)).toEqual(expect.arrayContaining(Object.keys(failure)));
  expect(Object.keys(failure)).toEqual(expect.arrayContaining(required));
});

test('metrics count calls, have no label that an agent chose, and need an admin', async () => {
  for (const name of ['browser_snapshot', 'browser_snapshot', 'made_up']) {
    await hub.api('POST', `/api/tools/${name}`, { wrong: true });
  }
  await hub.addUser('ann');
  const ann = await hub.signIn('ann');
  await ann.api('POST', '/api/files?name=for-a-sleeping-browser', 'bytes');

  const { text, headers } = await hub.api('GET', '/metrics');
  expect(headers.get('content-type')).toMatch(/^text\/plain; version=0.0.4/);
  expect(text.split('\n')).toEqual(
    expect.arrayContaining([
      'wheelhouse_tool_calls_total{tool="browser_snapshot",outcome="invalid_argument"} 2',
      'wheelhouse_tool_call_duration_seconds_count{tool="browser_snapshot"} 2',
      'wheelhouse_tool_call_duration_seconds_count{tool="unknown"} 1',
      'wheelhouse_events_total{kind="account",action="session.started"} 1',
      'wheelhouse_browsers{state="asleep"} 1',
      'wheelhouse_browsers{state="running"} 0',
      expect.stringMatching(/^wheelhouse_disk_free_bytes [1-9]/),
      expect.stringMatching(/^process_resident_memory_bytes [1-9]/),
    ]),
  );
  expect(text).not.toMatch(/made_up|"ann"/);

  const operator = apiCaller(hub.url, { authorization: `Bearer ${await hub.tokenFor('ann')}` });
  expect((await operator('GET', '/metrics')).status).toBe(403);
  expect((await fetch(`${hub.url}/metrics`)).status).toBe(401);
});

test('an admin downloads the audit log, filtered, and that is journalled', async () => {
  await hub.api('POST', `/api/tools/${encodeURIComponent('=1+1')}`);
  const { headers } = await hub.signIn();
  const download = (query) => fetch(`${hub.url}/api/audit/export?${query}`, { headers });

  const csv = await download('format=csv&action=%3D1%2B1');
  expect(csv.headers.get('content-disposition')).toMatch(/^attachment; filename="wheelhouse-audit-.*\.csv"/);
  expect((await csv.text()).split('\r\n')).toEqual([expect.any(String), expect.stringContaining(`"call","'=1+1"`), '']);

  const lines = (await (await download('action=audit.exported')).text()).trim().split('\n');
  expect(lines.map((line) => JSON.parse(line))).toMatchObject([
    { account_name: 'owner', details: { action: 'audit.exported' } },
    { account_name: 'owner', details: { action: '=1+1' } },
  ]);
  expect((await hub.api('GET', '/api/audit/export')).status).toBe(403);
});

test('a hub removes the entries and files that are past their retention, and keeps the rest', async () => {
  const first = await startHub();
  const upload = async (name) => (await first.api('POST', `/api/files?name=${name}`, 'bytes')).json;
  const [old, recent] = [await upload('old'), await upload('recent')];
  const { db } = first.services.store;
  const daysAgo = (days) => Date.now() - days * 86_400_000;
  await db
    .updateTable('files')
    .set({ created_at: daysAgo(3) })
    .where('id', '=', old.id)
    .execute();
  await db
    .updateTable('journal')
    .set({ at: daysAgo(89) })
    .execute();
  await db
    .updateTable('journal')
    .set({ at: daysAgo(91) })
    .where('id', '=', 1)
    .execute();
  await first.close({ leaveRunning: true });

  const { database_url } = first.services.settings;
  const next = await startHub({ dataDir: first.dataDir, settings: { database_url, limits: { file_retention: '2d' } } });
  onTestFinished(() => next.close());
  await expect.poll(async () => (await next.api('GET', `/api/files/${old.id}`)).status).toBe(404);
  expect((await next.api('GET', `/api/files/${recent.id}`)).status).toBe(200);
  expect((await next.journal())[0].id).toBe(2);
});

test.each(['audit', 'requests', 'tokens'])('/api/%s refuses a cursor that it did not give out', async (list) => {
  const owner = await hub.signIn();
  const { json } = await owner.api('GET', `/api/${list}?cursor=nonsense`);
  expect(json).toMatchObject({ error_code: 'invalid_argument', next_step: expect.stringContaining('next_cursor') });
});
