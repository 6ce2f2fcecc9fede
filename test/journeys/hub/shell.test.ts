import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { ListRootsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { encode } from 'gpt-tokenizer';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { agentOver } from '../../harness/agent.ts';
import { startHub } from '../../harness/hub.ts';
import { freePort } from '../../harness/ports.ts';
import { WHEELHOUSE } from '../../harness/served-hub.ts';
import { startSite } from '../../harness/site.ts';
import { temporaryFolder } from '../../harness/temporary.ts';

const DESK = `<title>Desk</title><label>Subject <input id="subject"></label>
  <label>Priority <select id="priority"><option>Low<option>High</select></label>
  <button onclick="fetch('/tickets?' + subject.value + ',' + priority.value); told.textContent = 'Ticket filed'">Send</button>
  <label>Attachment <input id="attachment" type="file" onchange="this.files[0].text().then((text) => told.textContent = this.files[0].name + ' holds ' + text.slice(0, 20))"></label>
  <label>Contract <input id="contract" type="file"></label>
  <a href="/export.txt" download>Export</a><button id="pay" onclick="told.textContent = 'Paid'">Pay</button><p id="told"></p>
  <table><tr><th>Number<th>State<tr><td>1<td>open</table>`;

let site, hub, person, remote;
beforeAll(async () => {
  site = await startSite({ '/': DESK, '/other': '<title>Other</title>', '/tickets': '', '/export.txt': 'all of it' });
  const policy = [
    { tool: 'browser_click', target: 'Pay', decision: 'ask' },
    { tool: 'browser_file_upload', target: 'Contract', decision: 'ask' },
  ];
  hub = await startHub({ sites: [site], settings: { policy, limits: { decision_wait: '100ms' } } });
  person = (await hub.signIn()).api;
  remote = { WHEELHOUSE_URL: hub.url, WHEELHOUSE_TOKEN: hub.token };
});
afterAll(async () => {
  await hub?.close();
  await site?.close();
});

/** A project folder, and a shell in it that has `wheelhouse` on its PATH. */
function project(variables = remote) {
  const [folder, bin] = [temporaryFolder(), temporaryFolder()];
  symlinkSync(WHEELHOUSE[1], join(bin, 'wheelhouse'));
  const env = { PATH: `${bin}:${dirname(process.execPath)}:/usr/bin:/bin`, HOME: bin, TMPDIR: bin, ...variables };
  const run = (line) =>
    new Promise((resolve) => {
      execFile('sh', ['-c', line], { cwd: folder, env }, (error, stdout, stderr) =>
        resolve({ code: error?.code ?? 0, stdout, stderr }),
      );
    });
  return {
    folder,
    run,
    async ok(line) {
      const { code, stdout, stderr } = await run(line);
      expect(code, `${line}\n${stdout}${stderr}`).toBe(0);
      return stdout;
    },
    read: (path) => readFileSync(join(folder, path), 'latin1'),
    write: (path, text) => writeFileSync(join(folder, path), text),
  };
}

const approve = (reply) =>
  person('POST', `/api/requests/${/req_\w+/.exec(reply)[0]}/decision`, { decision: 'approve' });

test('the skill is short and well formed, and its examples work in order', async () => {
  const { ok, run, read, write } = project();
  await ok('wheelhouse skill --install');
  const skill = read('.claude/skills/wheelhouse/SKILL.md');
  expect([read('.agents/skills/wheelhouse/SKILL.md'), await ok('wheelhouse skill')]).toEqual([skill, skill]);
  expect(encode(skill).length).toBeLessThan(1500);
  expect(parse(skill.split('---')[1])).toEqual({
    name: 'wheelhouse',
    description: expect.stringMatching(/^.{1,1024}$/),
  });

  write('tickets.csv', 'subject\nCold\n');
  const lines = skill.replaceAll('https://desk.example.com', site.url()).match(/^wheelhouse .*/gm);
  for (const line of lines) {
    if (!line.includes('ask_human')) await ok(line);
    else {
      const { code, stderr } = await run(line);
      expect(code, stderr).toBe(3);
      await ok(`wheelhouse call ask_human --action cancel --request-id ${/req_\w+/.exec(stderr)[0]}`);
    }
  }
  expect(site.requests.filter((request) => request.includes('/tickets?'))).toEqual(
    ['Printer%20jam', 'No%20toner', 'Cold'].map((subject) => `GET /tickets?${subject},High`),
  );
  expect(read('page.png')).toMatch(/^.PNG/);
  expect(read('open-tickets.csv')).toMatch(/Number,State\s+1,open/);
  expect(read('downloads/export.txt')).toContain('all of it');
}, 180_000);

test('each project keeps its own tab, on the local hub too, and --json gives the value', async () => {
  const local = { WHEELHOUSE_DATA_DIR: hub.dataDir };
  const [one, other] = [project(local), project(local)];
  mkdirSync(join(one.folder, '.git'));
  await one.ok(`wheelhouse open ${site.url()}`);
  await other.ok(`wheelhouse call navigate --url ${site.url('/other')}`);
  const title = async (shell, first = '') =>
    JSON.parse(await shell.ok(`${first}wheelhouse eval '() => document.title' --json`)).data.value;
  expect([await title(one, 'cd .git && '), await title(other)]).toEqual(['Desk', 'Other']);
});

test('exit codes distinguish a pending approval, a failure and a usage error', async () => {
  const { ok, run, write } = project();
  await ok(`wheelhouse open ${site.url()}`);
  write('contract.txt', 'signed');
  const upload = "wheelhouse upload contract.txt --target '#contract'";
  const held = await run(upload);
  expect(held).toMatchObject({ code: 3, stderr: expect.stringContaining('wheelhouse wait req_') });
  await approve(held.stderr);
  await ok(/wheelhouse wait \w+/.exec(held.stderr)[0]);
  await ok(upload);

  const failed = await run('wheelhouse click e9999 --json');
  expect([failed.code, JSON.parse(failed.stdout).error_code]).toEqual([1, 'not_found']);
  expect(await run('wheelhouse click --taget e1')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('Did you mean target'),
  });
  expect(await run('wheelhouse upload ./none.txt')).toMatchObject({ code: 2 });
  const away = await run(`WHEELHOUSE_URL=http://127.0.0.1:${await freePort()} wheelhouse snapshot`);
  expect(away).toMatchObject({ code: 1, stderr: expect.stringContaining('cannot be reached') });
});

test("local files can be appended to and saved by a batch, and a stored file's name never overwrites one", async () => {
  const { ok, run, read, write, folder } = project();
  await ok(`wheelhouse open ${site.url()}`);
  write('rows.csv', 'Number,State\r\n0,closed\r\n');
  await ok('wheelhouse read table --filename ./rows.csv --append');
  expect(read('rows.csv')).toMatch(/Number,State\s+0,closed\s+1,open\s*$/);
  rmSync(join(folder, 'rows.csv'));
  await ok('wheelhouse read table --filename ./rows.csv --append');
  expect(read('rows.csv')).toMatch(/Number,State\s+1,open\s*$/);
  await ok('wheelhouse files put rows.csv');
  expect(await run('wheelhouse files get rows.csv')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('exists'),
  });

  const saving = (value) => ({
    tool: 'evaluate',
    arguments: { function: `() => ${value}`, filename: `./${value}/v.json` },
  });
  await ok(`wheelhouse call batch --steps '${JSON.stringify([saving(1), saving(2)])}'`);
  expect([read('1/v.json'), read('2/v.json')]).toEqual(['1', '2']);
  const { files } = JSON.parse(await ok('wheelhouse screenshot --json'));
  expect(readFileSync(files[0], 'latin1')).toMatch(/^.PNG/);
});

test('the steps of a batch can add to one local file, and upload what they saved', async () => {
  const { ok, read, write } = project();
  await ok(`wheelhouse open ${site.url()}`);
  write('note.txt', 'stale');
  const append = { tool: 'read', arguments: { target: 'table', filename: './rows.csv', append: true } };
  const steps = [
    append,
    append,
    { tool: 'evaluate', arguments: { function: '() => 4711', filename: './note.txt' } },
    { tool: 'file_upload', arguments: { target: '#attachment', paths: ['./note.txt'] } },
    { tool: 'wait_for', arguments: { text: 'holds 4711' } },
  ];
  await ok(`wheelhouse call batch --steps '${JSON.stringify(steps)}'`);
  expect(read('rows.csv')).toMatch(/^Number,State\s+1,open\s+1,open\s*$/);
});

test("saving follows a symlink, keeps a file's private mode, and can write into a pipe", async () => {
  const { ok, write } = project();
  write('new.txt', 'new');
  await ok('wheelhouse files put new.txt && echo old >own && chmod 600 own && ln -s own link && mkfifo pipe');
  await ok('wheelhouse files get new.txt link && test -L link');
  expect(await ok('stat -c %a own && cat own')).toBe('600\nnew');
  expect(await ok('timeout 20 cat pipe & wheelhouse files get new.txt pipe >&2; wait; test -p pipe')).toBe('new');
});

test('a command loads none of the packages that take long to load', async () => {
  const { ok, write } = project();
  write(
    'hooks.mjs',
    'export const resolve = (name, context, next) => (process._rawDebug("loads " + name), next(name, context));',
  );
  write('register.mjs', 'import { register } from "node:module"; register("./hooks.mjs", import.meta.url);');
  const loaded = await ok('NODE_OPTIONS="--import ./register.mjs" wheelhouse call tabs --action list 2>&1');
  expect(loaded).toContain('loads node:http');
  expect(loaded).not.toMatch(/^loads (zod|yaml|commander|kysely|@exodus|@modelcontextprotocol)/m);
});

async function overStdio(cwd, { roots = undefined, env = {} } = {}) {
  const client = new Client({ name: 'editor', version: '1' }, { capabilities: roots ? { roots: {} } : {} });
  if (roots) {
    client.setRequestHandler(ListRootsRequestSchema, () => ({
      roots: roots.map((path) => ({ uri: pathToFileURL(path).href })),
    }));
  }
  const [command, ...args] = [...WHEELHOUSE, 'stdio'];
  await client.connect(new StdioClientTransport({ command, args, cwd, env: { ...remote, ...env } }));
  onTestFinished(() => client.close());
  const agent = agentOver(client);
  await agent.ok('browser_navigate', { url: site.url() });
  return agent;
}

test("stdio reads and writes ordinary files under the client's roots, and no others", async () => {
  const [root, elsewhere] = [project(), project()];
  root.write('note.txt', 'from the root');
  root.write('.env', 'KEY=1');
  elsewhere.write('private.txt', 'private');
  symlinkSync(elsewhere.folder, join(root.folder, 'link'));
  const agent = await overStdio(elsewhere.folder, { roots: [root.folder] });
  const upload = (path) => agent.call('browser_file_upload', { target: '#attachment', paths: [path] });

  await upload('./note.txt');
  await agent.ok('browser_wait_for', { text: 'note.txt holds from the root' });
  root.write('note.txt', 'edited');
  await agent.ok('browser_file_upload', { target: '#attachment', paths: '["./note.txt"]' });
  await agent.ok('browser_wait_for', { text: 'note.txt holds edited' });
  expect(await agent.ok('browser_take_screenshot', { filename: './shots/a.png' })).toContain('Wrote ');
  expect(root.read('shots/a.png')).toMatch(/^.PNG/);

  for (const [path, reason] of [
    [join(elsewhere.folder, 'private.txt'), 'outside the project'],
    ['./link/private.txt', 'outside the project'],
    ['./.env', 'hidden'],
  ]) {
    expect(await upload(path)).toMatchObject({ isError: true, text: expect.stringContaining(reason) });
  }
  expect(await agent.ok('browser_snapshot', { filename: './link/new.txt' })).toContain('outside the project');
  expect(await agent.ok('browser_snapshot', { filename: './note.txt' })).toContain('not written over');
  expect([root.read('note.txt'), readdirSync(elsewhere.folder)]).toEqual(['edited', ['private.txt']]);

  const save = (filename, append) => agent.ok('browser_read', { target: 'table', filename, append });
  root.write('rows.csv', 'Number,State\n0,closed\n');
  await save('./rows.csv', true);
  expect(await save('./rows.csv', false)).toContain('not written over');
  expect(root.read('rows.csv')).toMatch(/0,closed\s+1,open/);
  await save('./own.csv', true);
  expect(await save('./own.csv', false)).toContain('Wrote ');
});

test('stdio uses no files when the root is the home folder, or the client fails to list its roots', async () => {
  const [home, working] = [project(), project()];
  const roots = [home.folder];
  const agent = await overStdio(working.folder, { roots, env: { HOME: home.folder } });
  expect(await agent.ok('browser_snapshot', { filename: './page.txt' })).toContain('outside the project');
  // The client's handler throws on this.
  roots[0] = undefined;
  expect(await agent.ok('browser_snapshot', { filename: './page.txt' })).toContain('outside the project');
  expect([readdirSync(home.folder), readdirSync(working.folder)]).toEqual([[], []]);
});

test('without roots, stdio uses the working folder, unless that is the home folder', async () => {
  const { folder } = project();
  await (await overStdio(folder, { env: { HOME: folder } })).ok('browser_snapshot', { filename: './page.txt' });
  expect(existsSync(join(folder, 'page.txt'))).toBe(false);
  await (await overStdio(folder)).ok('browser_snapshot', { filename: './page.txt' });
  expect(readFileSync(join(folder, 'page.txt'), 'utf8')).toContain('button "Send"');
});
