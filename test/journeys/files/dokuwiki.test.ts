import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { refOf } from '../../harness/agent.ts';
import { startDokuWiki } from '../../harness/dokuwiki.ts';
import { fetchStored, linkIn, sha256 } from '../../harness/files.ts';
import { startHub } from '../../harness/hub.ts';

const password = 'c0rrect h&rse';
let wiki;
let hub;
let agent;

beforeAll(async () => {
  wiki = await startDokuWiki({ user: 'tester', password });
  hub = await startHub({ sites: [wiki] });
  agent = await hub.connect();
});

afterAll(async () => {
  await hub.close();
  await wiki.close();
});

test('an agent signs in to DokuWiki, writes, attaches, searches, downloads, sleeps, and is still signed in', async () => {
  const replies = [];
  const act = async (tool, args) => {
    replies.push(await agent.ok(`browser_${tool}`, args));
    return replies.at(-1);
  };
  const click = (page, description) => act('click', { target: refOf(page, description) });

  const login = await act('navigate', { url: wiki.url('/doku.php?id=harbour') });
  await act('type', { target: refOf(login, 'textbox "Username"'), text: 'tester' });
  const missing = await act('type', { target: refOf(login, 'textbox "Password"'), text: password, submit: true });
  expect(missing).toContain('Wiki Tester');
  expect(missing).toContain('contentinfo: as before');

  const editor = await click(missing, 'link "Create this page');
  const words = "====== Harbour ======\nThe pilot's quay in Åbo: zeppelinmast.\n";
  await act('type', { target: refOf(editor, 'textbox ['), text: words });

  // The media manager is a popup, whose hidden input sends the file by script and which writes into its opener.
  const bytes = randomBytes(60_000);
  await fetch(linkIn(await act('files', { action: 'link', name: 'tides.zip', upload: true })), {
    method: 'PUT',
    body: bytes,
  });
  const opened = await click(editor, 'button "Add Images and other files');
  const [, tab_id] = /tab (t\d+)/.exec(opened.slice(opened.search(/new tab/i)));
  const manager = await act('tabs', { action: 'select', tab_id });
  await click(manager, 'button "Choose File"');
  await act('file_upload', { paths: ['tides.zip'] });
  await click(manager, 'button "Upload"');
  await act('wait_for', { text: 'Done' });
  await click(await act('find', { text: 'tides.zip' }), 'link "tides.zip"');

  const saved = await click(editor, 'button "Save"');
  expect(saved).toContain('zeppelinmast');
  expect(readFileSync(join(wiki.dataFolder, 'pages/harbour.txt'), 'utf8')).toMatch(
    /Åbo: zeppelinmast\.\n.*tides\.zip/s,
  );
  expect(sha256(readFileSync(join(wiki.dataFolder, 'media/tides.zip')))).toBe(sha256(bytes));

  // The wiki indexes a page in the background, after it has been viewed.
  await expect.poll(() => readFileSync(join(wiki.dataFolder, 'meta/harbour.indexed'))).toBeDefined();
  const results = await act('type', {
    target: refOf(saved, /textbox "(Search|\[F\])/),
    text: 'zeppelinmast',
    submit: true,
  });
  expect(results).toContain('1 Hits');
  await click(await click(results.slice(results.indexOf('Fulltext results')), 'link "harbour"'), 'link "tides.zip"');
  await expect.poll(() => act('files', { action: 'list' })).toContain('"tides (2).zip"');

  expect(await act('navigate', { url: wiki.url('/doku.php?id=harbour') })).not.toContain('as before');

  await act('control', { action: 'stop' });
  expect(sha256(await fetchStored(agent, 'tides (2).zip'))).toBe(sha256(bytes));
  expect(await act('navigate', { url: wiki.url('/doku.php?id=harbour') })).toMatch(/Wiki Tester.*zeppelinmast/s);
  expect(JSON.stringify([replies, await hub.journal(), hub.log])).not.toContain('h&rse');
});
