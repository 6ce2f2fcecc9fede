export interface ProfileNode {
  id: number;
  parent?: number;
  callFrame: { functionName: string };
}

export interface FrameRecord {
  frame: string;
  parent?: string;
  processId: number;
  url: string;
}

interface EventData extends Partial<FrameRecord> {
  frames?: FrameRecord[];
  frameId?: string;
  frameID?: string;
  requestId?: string;
  type?: string;
  workerThreadId?: number;
  startTime?: number;
  timeDeltas?: number[];
  lines?: number[];
  columns?: number[];
  cpuProfile?: { nodes?: ProfileNode[]; samples?: number[]; trace_ids?: Record<string, number> };
}

/** Chromium's trace event, with the arguments that say whose it is. Times are in microseconds. */
export interface TraceEvent {
  name: string;
  cat: string;
  ph: string;
  pid: number;
  tid: number;
  ts: number;
  dur?: number;
  id?: string;
  args?: {
    name?: string;
    frame?: unknown;
    data?: EventData;
    beginData?: EventData;
    snapshot?: { frame?: { id_ref?: string } };
  };
}

export function frameOf({ args = {} }: TraceEvent): string | undefined {
  const { frame, data, beginData, snapshot } = args;
  const named = [frame, data?.frame, data?.frameId, data?.frameID, beginData?.frame, snapshot?.frame?.id_ref];
  return named.find((each): each is string => typeof each === 'string' && each !== '');
}
