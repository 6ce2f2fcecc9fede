import type { CDPSession, Page } from 'playwright-core';
import type { PageDocument } from '../view/documents.ts';
import type { PageViews } from '../view/page-view.ts';

/** Of one renderer. A page that registers more is not heard. */
const MAX_TOOLS = 200;
/** Of a description or a schema. A page can give each tool a copy of one huge text at no cost to itself. */
const MAX_KEPT_CHARACTERS = 100_000;

/** As Chromium reports it. Only newer versions give a `toolId`. */
interface Registered {
  toolId?: string;
  name: string;
  description: string;
  inputSchema?: object;
  annotations?: { readOnly?: boolean; consequential?: boolean; autosubmit?: boolean };
  frameId: string;
  /** Set for a form. */
  backendNodeId?: number;
}

export interface PageTool extends Registered {
  /** What a caller names it by. */
  label: string;
  document: PageDocument;
}

const bySession = new WeakMap<CDPSession, Map<string, Registered>>();
const pagesWithTools = new WeakSet<Page>();

function withinLimits(tool: Registered): Registered {
  const fits = (value: unknown) => JSON.stringify(value ?? '').length <= MAX_KEPT_CHARACTERS;
  // A slice would keep the whole text alive.
  const description = Buffer.from(tool.description.slice(0, MAX_KEPT_CHARACTERS)).toString();
  return { ...tool, description, inputSchema: fits(tool.inputSchema) ? tool.inputSchema : undefined };
}

const keyOf = ({ frameId, name }: Pick<Registered, 'frameId' | 'name'>) => `${frameId} ${name}`;

/**
 * Chromium reports each tool as it comes and goes, so no call ever has to ask. The domain is enabled with the session,
 * because a later `enable` leaves out the tools of frames.
 */
export function followPageTools({ cdp, page }: PageDocument): void {
  if (bySession.has(cdp)) return;
  const tools = new Map<string, Registered>();
  bySession.set(cdp, tools);

  function forgetFrame(frameId: string): void {
    for (const [key, tool] of tools) if (tool.frameId === frameId) tools.delete(key);
  }

  cdp.on('WebMCP.toolsAdded', (event) => {
    for (const { stackTrace: _, ...tool } of event.tools) {
      if (tools.size < MAX_TOOLS) tools.set(keyOf(tool), withinLimits(tool));
      pagesWithTools.add(page);
    }
  });
  cdp.on('WebMCP.toolsRemoved', (event) => {
    for (const tool of event.tools) tools.delete(keyOf(tool));
  });
  // No removal is reported for the tools of a document that has gone.
  cdp.on('Page.frameNavigated', ({ frame }) => (frame.parentId ? forgetFrame(frame.id) : tools.clear()));
  cdp.on('Page.frameDetached', ({ frameId }) => forgetFrame(frameId));
  // An older browser has no such domain, and its pages have no tools.
  cdp.send('WebMCP.enable').catch(() => {});
}

/** The top document's first. Another origin's always carry its host, so that a frame cannot stand in for the page. */
export function toolsOf(views: PageViews, page: Page): PageTool[] {
  if (!pagesWithTools.has(page)) return [];
  const documents = views
    .of(page)
    .documents()
    .sort((one, other) => Number(other.isTop) - Number(one.isTop));
  const topOrigin = documents.find(({ isTop }) => isTop)?.origin;
  const counts = new Map<string, number>();
  return documents.flatMap((document) => {
    const own = [...(bySession.get(document.cdp)?.values() ?? [])].filter((tool) => tool.frameId === document.frameId);
    const host = document.origin === topOrigin ? '' : `@${URL.parse(document.url)?.host || 'frame'}`;
    return own.map((tool) => {
      const name = tool.name + host;
      const count = (counts.get(name) ?? 0) + 1;
      counts.set(name, count);
      return { ...tool, document, label: count > 1 ? `${name}#${count}` : name };
    });
  });
}
