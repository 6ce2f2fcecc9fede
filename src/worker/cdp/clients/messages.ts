export type Params = Record<string, unknown>;

export interface TargetInfo {
  targetId: string;
  type: string;
  url: string;
  title: string;
  openerId?: string;
  parentId?: string;
}

/** Sends a command to Chromium on one of the client's sessions. No id means its first one, on the browser. */
export type Send = (sessionId: string | undefined, method: string, params?: Params) => Promise<Params>;

/** An error as CDP reports it. */
export class CdpError extends Error {
  readonly code: number;
  readonly data: unknown;

  constructor(message: string, code = -32_000, data?: unknown) {
    super(message);
    this.code = code;
    this.data = data;
  }
}

/** What a client may not do. Unlike other errors, it is journalled. */
export class Refusal extends CdpError {}

export const noSuchSession = () => new CdpError('Session with given id not found.', -32_001);
