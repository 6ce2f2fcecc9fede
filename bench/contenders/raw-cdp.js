import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cdpPipe } from '../../src/worker/cdp/pipe.ts';
import { eventually, scratchFolder } from '../machine.js';
import { refAfterName, savedIn } from './session.js';

export const BARE_FLAGS = `--no-sandbox --no-first-run --password-store=basic --disable-background-networking
  --disable-component-update --disable-field-trial-config --disable-extensions --disable-back-forward-cache
  --enable-automation --window-position=0,0 --window-size=1280,800`.split(/\s+/);

function whenShown(words) {
  return new Promise((resolve) => {
    // biome-ignore lint/performance/useDomNodeTextContent: only text that is drawn has been seen
    const shown = () => document.body?.innerText;
    const check = () => shown()?.includes(words) && resolve(shown());
    new MutationObserver(check).observe(document, { subtree: true, childList: true, characterData: true });
    check();
  });
}

function setValue(value) {
  this.focus();
  if (this.type === 'checkbox' || this.type === 'radio') return this.click();
  this.value = value;
  this.dispatchEvent(new Event('input', { bubbles: true }));
}

/** The floor: Chromium over a pipe, with no server, no checks and no wait but for what the next step needs. */
export async function startRawCdp({ chromium, display }) {
  const home = scratchFolder();
  const child = spawn(chromium, ['--remote-debugging-pipe', ...BARE_FLAGS, `--user-data-dir=${home}`, 'about:blank'], {
    env: { HOME: home, TMPDIR: home, DISPLAY: display },
    stdio: ['ignore', 'ignore', 'ignore', 'pipe', 'pipe'],
  });
  const pipe = cdpPipe(child.stdio[3], child.stdio[4]);
  const waiting = new Map();
  let sent = 0;
  pipe.onmessage = (message) => waiting.get(message.id ?? message.method)?.(message);
  const next = (key) => new Promise((resolve) => waiting.set(key, resolve));
  async function request(method, params, sessionId) {
    pipe.send({ id: ++sent, method, params, sessionId });
    const { result, error } = await next(sent);
    if (error) throw new Error(`${method}: ${error.message}`);
    return result;
  }
  const { targetId } = await eventually('a tab', async () =>
    (await request('Target.getTargets')).targetInfos.find(({ type }) => type === 'page'),
  );
  const { sessionId } = await request('Target.attachToTarget', { targetId, flatten: true });
  const send = (method, params) => request(method, params, sessionId);
  await send('Page.enable');
  await send('Emulation.setFocusEmulationEnabled', { enabled: true });
  const evaluate = async (expression) =>
    (await send('Runtime.evaluate', { expression, awaitPromise: true, returnByValue: true })).result.value;

  const actions = {
    open: ({ url }) => send('Page.navigate', { url }),
    async click({ ref }) {
      const node = { backendNodeId: Number(ref) };
      await send('DOM.scrollIntoViewIfNeeded', node);
      const [[left, top, , , right, bottom]] = (await send('DOM.getContentQuads', node)).quads;
      const mouse = { x: (left + right) / 2, y: (top + bottom) / 2, button: 'left', clickCount: 1 };
      await Promise.all(
        ['mousePressed', 'mouseReleased'].map((type) => send('Input.dispatchMouseEvent', { type, ...mouse })),
      );
    },
    upload: ({ ref, file }) =>
      send('DOM.setFileInputFiles', { backendNodeId: Number(ref), files: [savedIn(home, file)] }),
    async fill({ fields }) {
      for (const { ref, value } of fields) {
        const { objectId } = (await send('DOM.resolveNode', { backendNodeId: Number(ref) })).object;
        await send('Runtime.callFunctionOn', { objectId, functionDeclaration: `${setValue}`, arguments: [{ value }] });
      }
    },
  };

  return {
    transcript: [],
    waitsByItself: false,
    clicksAtOnce: true,
    refPattern: refAfterName,
    async act(steps) {
      for (const step of steps) {
        const loaded = step.loads && next('Page.loadEventFired');
        await actions[step.action](step);
        await loaded;
      }
      return [];
    },
    async look({ kind }) {
      if (kind !== 'control') return evaluate('document.body.innerText');
      const { nodes } = await send('Accessibility.getFullAXTree');
      const line = ({ role, name, backendDOMNodeId }) =>
        `${role?.value} ${name?.value ? `"${name.value}" ` : ''}[ref=${backendDOMNodeId}]`;
      return nodes.map(line).join('\n');
    },
    wait: (words) => evaluate(`(${whenShown})(${JSON.stringify(words)})`),
    async close() {
      request('Browser.close').catch(() => undefined);
      await once(child, 'exit');
    },
  };
}
