import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import WebSocket from 'ws';
import { pause } from '../../base/waiting.ts';

/** Chromium writes the port of its UI DevTools server to this file in the profile. */
const UI_PORT_FILE = 'UIDevToolsActivePort';
const PORT_TRIES = 100;
const PORT_RETRY_MS = 100;

/** A window, widget or view of the browser's own interface. */
export interface UiNode {
  id: number;
  kind: string;
  /** Its C++ class or its name, such as `MdTextButton`. */
  name: string;
  parent: UiNode | undefined;
  children: Set<UiNode>;
}

interface WireNode {
  nodeId: number;
  nodeName: string;
  attributes?: string[];
  children?: WireNode[];
}

interface Message {
  id?: number;
  method?: string;
  params: { parentNodeId: number; nodeId: number; node: WireNode };
  result?: {
    root?: WireNode;
    matchedCSSRules?: { rule: { style: { cssProperties: { name: string; value: string }[] } } }[];
  };
}

/** Commands for a node that has gone meanwhile do nothing. */
export interface UiDevTools {
  nodes(): Iterable<UiNode>;
  propertiesOf(node: UiNode): Promise<Record<string, string>>;
  pressEscape(widget: UiNode): Promise<void>;
  click(view: UiNode): Promise<void>;
}

async function portIn(profile: string): Promise<number> {
  for (let tries = 0; tries < PORT_TRIES; tries++) {
    const port = Number.parseInt(await readFile(join(profile, UI_PORT_FILE), 'utf8').catch(() => ''), 10);
    if (port) return port;
    await pause(PORT_RETRY_MS);
  }
  throw new Error('Chromium did not start its UI DevTools server.');
}

/**
 * Keeps a copy of the tree of Chromium's own interface, which CDP does not show. The server listens on the sandbox's
 * loopback, where no page can reach it: all that a page sends goes to the egress proxy.
 */
export async function connectUiDevTools(profile: string, onChange: (node: UiNode) => void): Promise<UiDevTools> {
  const socket = new WebSocket(`ws://127.0.0.1:${await portIn(profile)}/0`, { perMessageDeflate: false });
  await once(socket, 'open');
  const nodes = new Map<number, UiNode>();
  const pendingReplies = new Map<number, (result: Message['result']) => void>();
  let lastId = 0;

  function send(method: string, params: object = {}): Promise<Message['result']> {
    if (socket.readyState !== WebSocket.OPEN) return Promise.resolve(undefined);
    socket.send(JSON.stringify({ id: ++lastId, method, params }));
    return new Promise((resolve) => pendingReplies.set(lastId, resolve));
  }

  function add({ nodeId: id, nodeName: kind, attributes = [], children = [] }: WireNode, parent?: UiNode): void {
    const node = { id, kind, name: attributes[1] ?? '', parent, children: new Set<UiNode>() };
    nodes.set(id, node);
    parent?.children.add(node);
    for (const child of children) add(child, node);
    onChange(node);
  }

  function remove(node: UiNode | undefined): void {
    if (!node) return;
    for (const child of node.children) remove(child);
    node.parent?.children.delete(node);
    nodes.delete(node.id);
    onChange(node);
  }

  socket.on('message', (data) => {
    const { id = 0, method, params, result }: Message = JSON.parse(String(data));
    if (result?.root) add(result.root);
    if (method === 'DOM.childNodeInserted') add(params.node, nodes.get(params.parentNodeId));
    if (method === 'DOM.childNodeRemoved') remove(nodes.get(params.nodeId));
    pendingReplies.get(id)?.(result);
    pendingReplies.delete(id);
  });
  // It closes when Chromium ends, which the supervisor deals with.
  socket.on('error', () => {});
  socket.on('close', () => {
    for (const resolve of pendingReplies.values()) resolve(undefined);
  });
  await send('DOM.getDocument');

  return {
    nodes: () => nodes.values(),
    async propertiesOf({ id: nodeId }) {
      const rules = (await send('CSS.getMatchedStylesForNode', { nodeId }))?.matchedCSSRules ?? [];
      const properties = rules.flatMap(({ rule }) => rule.style.cssProperties);
      return Object.fromEntries(properties.map(({ name, value }) => [name, value]));
    },
    async pressEscape({ id: nodeId }) {
      const event = { type: 'keyPressed', keyCode: 27, code: 0, flags: 0, key: 0, isChar: false };
      await send('DOM.dispatchKeyEvent', { nodeId, event });
    },
    async click({ id: nodeId }) {
      for (const type of ['mousePressed', 'mouseReleased']) {
        const event = { type, x: 5, y: 5, button: 'left', wheelDirection: 'none' };
        await send('DOM.dispatchMouseEvent', { nodeId, event });
      }
    },
  };
}
