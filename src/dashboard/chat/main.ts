// The frame that a client with MCP Apps shows beside a call of ask_human. See mcp/apps.ts for the hub's half.
import {
  App,
  applyDocumentTheme,
  applyHostStyleVariables,
  type McpUiHostContext,
} from '@modelcontextprotocol/ext-apps';
import { REQUEST_META_KEY, WATCH_TOOL, type WatchArguments, type WatchedRequest } from '../../protocol/chat-screen.ts';
import { button, hide, main, render, showNotice, showOutage } from './render.ts';

const RETRY_MS = 3000;
const PAUSED_MS = 300;

const app = new App({ name: 'Wheelhouse screen', version: '1' });
let wanted: WatchArguments = {};
let shown: WatchedRequest | undefined;
let hasCallEnded = false;
let isWatching = false;
let isInView = true;

const pause = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));
const asText = (value: unknown) => (typeof value === 'string' && value.trim()) || undefined;

/** Returns whether there may be more to show. */
async function update(): Promise<boolean> {
  const reply = await app.callServerTool({ name: WATCH_TOOL, arguments: wanted });
  const { request, error_code: code }: { request?: WatchedRequest; error_code?: string } = Object(
    reply.structuredContent,
  );
  if (reply.isError) {
    if (code !== 'not_found' && code !== 'invalid_argument') throw new Error('The hub refused.');
    hide();
    return false;
  }
  if (!request) return !hasCallEnded || wanted.request_id !== undefined;
  shown = request;
  wanted = { request_id: request.id, version: request.version };
  render(request, reply.content.find((part) => part.type === 'image')?.data);
  return request.state === 'pending';
}

async function watch(): Promise<void> {
  if (isWatching || !(wanted.request_id ?? wanted.summary)) return;
  isWatching = true;
  for (let goesOn = true; goesOn && isWatching; ) {
    // A conversation keeps its old frames, and only one that can be seen is worth the pictures.
    if (document.hidden || !(isInView || main.hidden)) await pause(PAUSED_MS);
    else {
      goesOn = await update().catch(async () => {
        showOutage();
        wanted.version = undefined;
        await pause(RETRY_MS);
        return true;
      });
    }
  }
  isWatching = false;
}

function adopt({ theme, styles }: McpUiHostContext = {}): void {
  if (theme) applyDocumentTheme(theme);
  if (styles?.variables) applyHostStyleVariables(styles.variables);
}

// The call waits for the person, so its arguments come long before its result.
app.addEventListener('toolinput', ({ arguments: args = {} }) => {
  const texts = args.action === 'confirm' ? [args.question, args.reason] : [args.reason, args.question];
  const opensOne = args.action === 'handoff' || args.action === 'confirm';
  wanted = opensOne ? { summary: asText(texts[0] ?? texts[1]) } : { request_id: asText(args.request_id) };
  void watch();
});
app.addEventListener('toolresult', ({ _meta }) => {
  hasCallEnded = true;
  const id = asText(_meta?.[REQUEST_META_KEY]);
  if (!id || id === shown?.id) return;
  wanted = { request_id: id };
  void watch();
});
app.addEventListener('toolcancelled', () => {
  hasCallEnded = true;
});
app.addEventListener('hostcontextchanged', adopt);
app.onteardown = () => {
  isWatching = false;
  return {};
};

button.addEventListener('click', async () => {
  if (!shown) return;
  const { url } = shown;
  const { isError } = await app.openLink({ url }).catch(() => ({ isError: true }));
  showNotice(isError ? `This chat did not open the link. Go to ${url}` : '');
});

new IntersectionObserver((entries) => {
  isInView = entries.at(-1)?.isIntersecting ?? true;
}).observe(main);

void app.connect().then(() => adopt(app.getHostContext()));
