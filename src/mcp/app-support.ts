import { CLIENT_CAPABILITIES_META_KEY } from '@modelcontextprotocol/server';

export const APP_MEDIA_TYPE = 'text/html;profile=mcp-app';

/** From `wheelhouse stdio`, which has no session with the hub: its client declared MCP Apps when it initialized. */
export const APPS_HEADER = 'wheelhouse-apps';

/** A client declares MCP Apps when it initializes, or from the 2026 protocol on in every request. */
export function declaresApps(message: unknown): boolean {
  const { capabilities, _meta } = Object(Object(message).params);
  const { extensions } = Object(capabilities ?? Object(_meta)[CLIENT_CAPABILITIES_META_KEY]);
  const { mimeTypes } = Object(Object(extensions)['io.modelcontextprotocol/ui']);
  return Array.isArray(mimeTypes) && mimeTypes.includes(APP_MEDIA_TYPE);
}
