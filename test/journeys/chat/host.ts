// A chat client in a real browser: the official host bridge, joined to a real MCP client in this process.
import { getToolUiResourceUri } from '@modelcontextprotocol/ext-apps/app-bridge';
import { build } from 'esbuild';
import { PACKAGE_ROOT } from '../../../src/base/installation.ts';
import { startSite } from '../../harness/site.ts';

export const WITH_APPS = { extensions: { 'io.modelcontextprotocol/ui': { mimeTypes: ['text/html;profile=mcp-app'] } } };

/** What the specification has a host apply to a page that declares no domains. */
const POLICY =
  "default-src 'none'; script-src 'self' 'unsafe-inline'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; connect-src 'none'";

const HOST_SCRIPT = `
  import { AppBridge, PostMessageTransport } from '@modelcontextprotocol/ext-apps/app-bridge';
  window.showFrame = async (url, args, theme) => {
    const frame = Object.assign(document.createElement('iframe'), { title: 'App', style: 'width: 100%; border: 0' });
    frame.sandbox = 'allow-scripts allow-same-origin';
    document.body.append(frame);
    const abilities = { serverTools: {}, openLinks: {} };
    window.bridge = new AppBridge(null, { name: 'Test chat', version: '1' }, abilities, { hostContext: { theme } });
    bridge.oncalltool = (params) => callTool(params);
    bridge.onopenlink = ({ url }) => openLink(url);
    bridge.addEventListener('sizechange', ({ height }) => (frame.style.height = height + 'px'));
    const ready = new Promise((resolve) => bridge.addEventListener('initialized', resolve));
    await bridge.connect(new PostMessageTransport(frame.contentWindow, frame.contentWindow));
    frame.src = url;
    await ready;
    await bridge.sendToolInput({ arguments: args });
  };`;

export async function startChat(chrome) {
  const bundled = await build({
    stdin: { contents: HOST_SCRIPT, resolveDir: PACKAGE_ROOT },
    bundle: true,
    write: false,
  });
  const host = await startSite({
    '/': '<html lang="en"><title>Chat</title><script src="/host.js"></script><body></body>',
    '/host.js': (_, response) => void response.end(bundled.outputFiles[0].text),
  });
  const frames = await startSite();

  /** Draws the frame of a call of ask_human. With `result` the call is an old one; otherwise it is made now. */
  async function show({ client }, args, { result = undefined, theme = 'light', width = 720 } = {}) {
    const { tools } = await client.listTools();
    const uri = getToolUiResourceUri(tools.find(({ name }) => name === 'ask_human'));
    const [{ text: html }] = (await client.readResource({ uri })).contents;
    const url = frames.page((_, response) => {
      response.setHeader('content-security-policy', POLICY);
      return html;
    });
    const page = await chrome.newPage({ viewport: { width, height: 700 }, colorScheme: theme });
    const view = {
      page,
      frame: page.frameLocator('iframe'),
      links: [],
      received: [html],
      errors: [],
      refusesLinks: false,
    };
    page.on('pageerror', (error) => view.errors.push(error.message));
    await page.exposeFunction('callTool', async (params) => {
      if (view.isOffline) throw new Error('No connection');
      const reply = await client.callTool(params);
      view.received.push(JSON.stringify(reply));
      return reply;
    });
    await page.exposeFunction('openLink', (link) => ({ isError: view.refusesLinks || !view.links.push(link) }));
    await page.goto(host.url());
    const call = result ?? client.callTool({ name: 'ask_human', arguments: args });
    await page.evaluate((given) => window.showFrame(...given), [url, args, theme]);
    view.result = Promise.resolve(call).then(async (ended) => {
      view.received.push(JSON.stringify(ended));
      await page.evaluate((given) => window.bridge.sendToolResult(given), ended);
      return ended;
    });
    return view;
  }

  return { show, close: () => Promise.all([host.close(), frames.close()]) };
}
