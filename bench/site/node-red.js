import { spawn } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { installed } from '../contenders/peers.js';
import { endChild, eventually, scratchFolder } from '../machine.js';

/** A web service of three nodes, and a second flow whose description holds the code to read. */
const flowsWith = (code) => [
  { id: 'berths', type: 'tab', label: 'Berths' },
  { id: 'tides', type: 'tab', label: 'Tides', info: `The lock has gate code ${code}.` },
  { id: 'entry', type: 'http in', z: 'berths', url: '/old', method: 'get', x: 120, y: 80, wires: [['words']] },
  { id: 'words', type: 'template', z: 'berths', field: 'payload', template: code, x: 300, y: 80, wires: [['exit']] },
  { id: 'exit', type: 'http response', z: 'berths', x: 470, y: 80, wires: [] },
];

/** Node-RED as npm has it, but without its tour, its telemetry and its catalogue of nodes. It starts on first use. */
export function nodeRedOn(port) {
  const url = (path) => `http://127.0.0.1:${port}${path}`;
  let child;

  async function start() {
    const folder = scratchFolder();
    const settings = {
      uiHost: '127.0.0.1',
      uiPort: port,
      flowFile: 'flows.json',
      credentialSecret: false,
      telemetry: { enabled: false, updateNotification: false },
      externalModules: { palette: { allowInstall: false } },
      editorTheme: { tours: false },
    };
    writeFileSync(join(folder, 'settings.js'), `module.exports = ${JSON.stringify(settings)};`);
    child = spawn(process.execPath, [installed('node-red/red.js'), '--userDir', folder], { stdio: 'ignore' });
    await eventually('Node-RED', async () => {
      if (child.exitCode !== null) throw new Error('Node-RED did not start.');
      return (await fetch(url('/flows')).catch(() => undefined))?.ok;
    });
  }

  return {
    url,
    async reset(code) {
      if (!child) await start();
      const headers = { 'content-type': 'application/json' };
      const response = await fetch(url('/flows'), { method: 'POST', headers, body: JSON.stringify(flowsWith(code)) });
      if (!response.ok) throw new Error(`Node-RED refused its flows: ${await response.text()}`);
    },
    /** The node at which requests enter, as it is deployed. */
    entry: async () => (await (await fetch(url('/flows'))).json()).find(({ id }) => id === 'entry'),
    close: () => child && endChild(child, 'SIGKILL'),
  };
}
