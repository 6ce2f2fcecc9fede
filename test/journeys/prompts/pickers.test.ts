import { beforeAll, expect, test } from 'vitest';
import { fetchStored, fileIdIn } from '../../harness/files.ts';
import { setUpRig } from '../acting/rig.ts';
import { LOG, pageThat } from './pages.ts';

const rig = setUpRig();
const ok = (tool, args = {}) => rig.agent.ok(`browser_${tool}`, args);
const stored = async (reply) => String(await fetchStored(rig.agent, fileIdIn(reply)));

async function run(script) {
  await rig.open(pageThat(`try { ${script} } catch (error) { say(error.name) }`));
  return ok('click', { target: '#go' });
}

const write = (text) =>
  `const stream = await handle.createWritable(); await stream.write('${text}'); await stream.close();`;

beforeAll(async () => {
  for (const name of ['a', 'b']) await ok('files', { action: 'put', name: `${name}.txt`, content: `text of ${name}` });
});

test('what a page writes through a save picker is stored, each time', async () => {
  const reply = await run(`window.handle ??= await showSaveFilePicker({ suggestedName: 'plan.json' }); ${write('{}')}`);
  expect(reply).toContain('Downloaded "plan.json"');
  expect(await stored(reply)).toBe('{}');
  expect(await ok('click', { target: '#go' })).toContain('Downloaded "plan (2).json"');
  expect(await rig.value('navigator.storage.getDirectory().then((root) => Array.fromAsync(root.keys()))')).toEqual([]);
});

test('an open picker is a file chooser, and gives real handles', async () => {
  const reply = await run(`for (const handle of await showOpenFilePicker({ multiple: true })) {
    say([structuredClone(handle).name, (await handle.getFile()).type, await (await handle.getFile()).text()]) }`);
  expect(reply).toContain('A file chooser is open');
  expect(await ok('file_upload', { paths: ['a.txt', 'b.txt'] })).toContain(
    'a.txt,text/plain,text of a;b.txt,text/plain,text of b;',
  );
});

test('an open picker can be cancelled, and a file that the page saves back is stored beside the first', async () => {
  await run(`const [handle] = await showOpenFilePicker(); ${write('edited')}`);
  expect(await ok('file_upload')).toContain('AbortError');
  await ok('click', { target: '#go' });
  expect(await stored(await ok('file_upload', { paths: ['a.txt'] }))).toBe('edited');
  expect(String(await fetchStored(rig.agent, 'a.txt'))).toBe('text of a');
});

test('a folder picker gets a folder that holds the files', async () => {
  await run('const folder = await showDirectoryPicker(); say((await Array.fromAsync(folder.keys())).sort())');
  expect(await ok('file_upload', { paths: ['a.txt', 'b.txt'] })).toContain('a.txt,b.txt;');
});

test('a folder input gets a folder, through its chooser or as the target', async () => {
  await rig.open(`<label>Folder <input type="file" webkitdirectory
    onchange="say([...files].map((file) => file.webkitRelativePath).sort())"></label>${LOG}`);
  await ok('click', { target: 'input' });
  expect(await ok('file_upload', { paths: ['a.txt'] })).toContain('files/a.txt;');
  expect(await ok('file_upload', { paths: ['a.txt', 'b.txt'], target: 'label' })).toContain('files/a.txt,files/b.txt;');
});
