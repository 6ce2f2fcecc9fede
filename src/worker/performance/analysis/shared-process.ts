import { frameOf, type ProfileNode, type TraceEvent } from './trace-event.ts';

/** A sample's time is not exact, so one this close to the edge of a task could be its neighbour's. */
const SAMPLE_MARGIN_US = 1000;
/** The others can be dated back, by the page or by Chromium, so the task around them says nothing. */
const DATED_AS_THEY_HAPPEN = new Set(['X', 'B', 'E', 'I']);
const PAGE_DATED = /user_timing|blink\.console/;

interface Task {
  start: number;
  end: number;
  own: boolean;
  foreign: boolean;
}

/** Returns a test for whether a moment lies in a task that named the tab's frames, and no others. */
function ownTimes(onThread: TraceEvent[], frames: Set<string>) {
  const tasks: Task[] = [];
  for (const { ts, dur = 0 } of onThread.filter(({ name }) => name === 'RunTask').sort((a, b) => a.ts - b.ts)) {
    if (ts >= (tasks.at(-1)?.end ?? 0)) tasks.push({ start: ts, end: ts + dur, own: false, foreign: false });
  }

  function taskAt(time: number): Task | undefined {
    let [low, high] = [0, tasks.length];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if ((tasks[middle]?.start ?? 0) <= time) low = middle;
      else high = middle;
    }
    const task = tasks[low];
    return task && task.start <= time && time <= task.end ? task : undefined;
  }

  for (const event of onThread) {
    const frame = frameOf(event);
    const task = frame !== undefined && DATED_AS_THEY_HAPPEN.has(event.ph) && taskAt(event.ts);
    if (task) task[frames.has(frame) ? 'own' : 'foreign'] = true;
  }
  return (time: number, margin = 0) => {
    const task = taskAt(time);
    return !!task && task.own && !task.foreign && time >= task.start + margin && time <= task.end - margin;
  };
}

/** Turns the samples outside the tab's tasks into "(program)", and drops the functions that only they had. */
function trimProfile(profile: TraceEvent, chunks: TraceEvent[], isOwnTime: (time: number, margin: number) => boolean) {
  const parts = chunks.sort((one, other) => one.ts - other.ts).flatMap(({ args }) => args?.data ?? []);
  const nodes = new Map(parts.flatMap(({ cpuProfile }) => cpuProfile?.nodes ?? []).map((node) => [node.id, node]));
  const idOf = (name: string) => [...nodes.values()].find(({ callFrame }) => callFrame.functionName === name)?.id;
  const [idle, program] = [idOf('(idle)'), idOf('(program)') ?? idOf('(root)') ?? 0];
  const kept = new Set<number>();
  function keep(node: ProfileNode | undefined): void {
    for (; node && !kept.has(node.id); node = nodes.get(node.parent ?? -1)) kept.add(node.id);
  }

  let time = profile.args?.data?.startTime ?? profile.ts;
  for (const data of parts) {
    const { samples = [] } = data.cpuProfile ?? {};
    for (const [index, id] of samples.entries()) {
      time += data.timeDeltas?.[index] ?? 0;
      const shown = id === idle || isOwnTime(time, SAMPLE_MARGIN_US) ? id : program;
      samples[index] = shown;
      keep(nodes.get(shown));
    }
    delete data.lines;
    delete data.columns;
    delete data.cpuProfile?.trace_ids;
  }
  for (const { cpuProfile } of parts) {
    if (cpuProfile?.nodes) cpuProfile.nodes = cpuProfile.nodes.filter(({ id }) => kept.has(id));
  }
}

/**
 * For a main thread that runs another tab too, as a popup's does. Of a task that is not clearly this tab's, only its
 * length is kept, which the page could measure anyway. `onThread` holds all of that thread's events.
 */
export function withoutOtherTabsWork(events: TraceEvent[], onThread: TraceEvent[], frames: Set<string>): TraceEvent[] {
  const isOwnTime = ownTimes(onThread, frames);
  for (const profile of onThread.filter(({ name }) => name === 'Profile')) {
    const chunks = events.filter(
      ({ name, pid, id }) => name === 'ProfileChunk' && pid === profile.pid && id === profile.id,
    );
    trimProfile(profile, chunks, isOwnTime);
  }
  const thread = new Set(onThread);
  return events.flatMap((event) => {
    const { name, cat, ph, ts, args } = event;
    if (!thread.has(event) || ph === 'M' || ph === 'P' || name === 'RunTask') return event;
    // The end of an input's timing names no frame, and holds nothing else.
    if (name === 'EventTiming' && ph === 'e') return event;
    if (DATED_AS_THEY_HAPPEN.has(ph) && !PAGE_DATED.test(cat) && isOwnTime(ts)) return event;
    if (frameOf(event) === undefined && args?.data?.requestId === undefined) return [];
    // The other tab's script may have caused this, and so be on its stack.
    return JSON.parse(JSON.stringify(event, (key, value) => (/^stack(Trace)?$/.test(key) ? undefined : value)));
  });
}
