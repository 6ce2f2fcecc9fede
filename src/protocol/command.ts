import type { z } from 'zod';

/** An RPC from the hub to a worker. The worker validates `params`; the hub validates `result`. */
export interface Command<Params extends z.ZodType = z.ZodType, Result extends z.ZodType = z.ZodType> {
  name: string;
  params: Params;
  result: Result;
  /** The result is bytes or data that masking would corrupt, such as an image or a cookie jar. */
  unmasked?: true;
  /** It changes nothing in any page, so its result waits for no cookies or page state to be saved. */
  leavesPagesAlone?: true;
}

export function defineCommand<Params extends z.ZodType, Result extends z.ZodType>(
  command: Command<Params, Result>,
): Command<Params, Result> {
  return command;
}

/** An event from a worker to the hub. The worker keeps it until the hub acknowledges it. */
export interface WorkerEvent<Data extends z.ZodType = z.ZodType> {
  name: string;
  data: Data;
  /** The data is bytes that masking would corrupt. Any text in it has been masked already. */
  unmasked?: true;
}

export function defineEvent<Data extends z.ZodType>(event: WorkerEvent<Data>): WorkerEvent<Data> {
  return event;
}
