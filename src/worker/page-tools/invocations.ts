import type { CDPSession } from 'playwright-core';
import { messageOf, WheelhouseError } from '../../base/errors.ts';
import type { PageToolInput } from '../../protocol/page-tool-input.ts';
import type { PageTool } from './registry.ts';

export interface Answer {
  failed: boolean;
  /** Not masked, and of any length. Empty if the tool returned nothing. */
  text: string;
  /** The tool's document had gone. Chromium then answers with the JSON-LD of the one that took its place. */
  fromNextPage: boolean;
}

export interface Invocation {
  answer?: Answer;
  onAnswer?(answer: Answer): void;
  cancel(): Promise<void>;
}

interface Response {
  invocationId: string;
  status: string;
  output?: unknown;
  errorText?: string;
  exception?: { description?: string; value?: unknown; className?: string; objectId?: string };
}

const MCP_KEY = /^(content|structuredContent|isError|_meta)$/;
const MCP_PART = /^(text|image|audio|resource|resource_link)$/;
/** Chromium's complaint about a form that a script handles, as in most apps. The script has run all the same. */
const SENT_BY_SCRIPT = /called preventDefault\(\).*respondWith\(\)/;

/** An app's own data often has a list named `content` too. */
function isMcpResult(output: object): boolean {
  const { content } = Object(output);
  const hasParts = Array.isArray(content) && content.every((part) => MCP_PART.test(part?.type));
  return hasParts && Object.keys(output).every((key) => MCP_KEY.test(key));
}

function textOfPart(part: unknown): string {
  const { type, text, resource, uri } = Object(part);
  return String(text ?? resource?.text ?? uri ?? `(${type} left out)`);
}

/** A tool may answer with any value, or in MCP's form. */
function textOf(output: unknown): string {
  // That is how Chromium spells it.
  if (output === undefined || output === null || output === 'undefined') return '';
  if (typeof output === 'string') return output;
  if (!isMcpResult(output)) return JSON.stringify(output);
  const { content, structuredContent } = Object(output);
  return content.map(textOfPart).join('\n') || textOf(structuredContent);
}

function answerOf({ status, output, errorText, exception }: Response, fromNextPage: boolean): Answer {
  if (!exception && SENT_BY_SCRIPT.test(errorText ?? '')) return { failed: false, text: '', fromNextPage };
  if (status === 'Completed') {
    const text = textOf(output);
    return { failed: Object(output).isError === true, text: fromNextPage && text === '[]' ? '' : text, fromNextPage };
  }
  const thrown = exception?.description?.replace(/\n\s+at .*/gs, '') ?? textOf(exception?.value);
  return { failed: true, text: errorText || thrown || status, fromNextPage };
}

/** Chromium describes a thrown `{ code, message }` as just "Object". Reading its properties runs none of the page's code. */
async function withThrownFields(cdp: CDPSession, response: Response): Promise<Response> {
  const { className, objectId } = response.exception ?? {};
  if (className !== 'Object' || !objectId) return response;
  const found = await cdp.send('Runtime.getProperties', { objectId, ownProperties: true }).catch(() => undefined);
  const fields = found?.result.map(({ name, value }) => [name, value?.value ?? value?.description]);
  return fields ? { ...response, exception: { value: Object.fromEntries(fields) } } : response;
}

/** The form that each session last filled, while it waits to be sent. */
const openForms = new WeakMap<CDPSession, Invocation>();

export async function invoke(tool: PageTool, input: PageToolInput): Promise<Invocation> {
  const { document, frameId, toolId, name } = tool;
  const { cdp } = document;
  const isForm = tool.backendNodeId !== undefined;
  // Chromium 156 crashes when a form is invoked while its last invocation is open.
  if (isForm) await openForms.get(cdp)?.cancel();

  const which = toolId === undefined ? { toolName: name } : { toolId };
  const started = cdp.send('WebMCP.invokeTool', { frameId, ...which, input: input as Record<string, string> });
  const stopListening = () => void cdp.off('WebMCP.toolResponded', onResponse);
  const invocation: Invocation = {
    async cancel() {
      stopListening();
      if (!invocation.answer) await started.then((id) => cdp.send('WebMCP.cancelInvocation', id)).catch(() => {});
    },
  };
  async function onResponse(response: Response): Promise<void> {
    const fromNextPage = document.gone;
    if (response.invocationId !== (await started.catch(() => undefined))?.invocationId) return;
    stopListening();
    invocation.answer = answerOf(await withThrownFields(cdp, response), fromNextPage);
    invocation.onAnswer?.(invocation.answer);
  }
  cdp.on('WebMCP.toolResponded', onResponse);
  if (isForm) openForms.set(cdp, invocation);

  await started.catch((error) => {
    stopListening();
    if (document.gone || !/not found|no tool/i.test(messageOf(error))) throw error;
    throw new WheelhouseError('not_found', 'The page withdrew the tool before it was called.', {
      next: 'Call browser_page_tool with no name to list its tools.',
    });
  });
  return invocation;
}
