// What passes between the hub and the frame that a client with MCP Apps shows in its conversation.
import { z } from 'zod';

/** The tool that the frame calls through its host. No model is shown it. */
export const WATCH_TOOL = 'wheelhouse_watch_request';

/** In a reply's `_meta`: the id of the request that the call waited on. */
export const REQUEST_META_KEY = 'wheelhouse/request_id';

export const watchArgumentsSchema = z.strictObject({
  request_id: z.string().max(100).optional(),
  /** The agent's reason or question. It finds a pending request whose id the frame does not know yet. */
  summary: z.string().max(2000).optional(),
  /** The `version` that the frame shows. The call waits a few seconds for another. */
  version: z.string().max(200).optional(),
});
export type WatchArguments = z.infer<typeof watchArgumentsSchema>;

export interface WatchedRequest {
  id: string;
  kind: 'handoff' | 'question' | 'approval';
  state: 'pending' | 'approved' | 'denied' | 'used' | 'cancelled' | 'expired';
  /** Text from an agent or a page. */
  summary: string;
  /** Its page in the dashboard, which asks for a sign-in. */
  url: string;
  /** `none` for a request that has ended, has no browser or has a headless one. */
  screen: 'live' | 'private' | 'unavailable' | 'none';
  /** If true, a person has the wheel. */
  taken: boolean;
  version: string;
}
