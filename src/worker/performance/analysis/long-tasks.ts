import { Handlers, type Helpers, Types } from '@paulirish/trace_engine';
import { MAX_LISTED, type MeasuredFunction, type PerformanceReport } from '../../../protocol/commands/performance.ts';
import type { TraceEvent } from './trace-event.ts';

type Group = PerformanceReport['longTasks']['worst'][number];
type Node = Helpers.TreeHelpers.TraceEntryNode;
type Cause = Pick<Group, 'work' | 'culprit' | 'entry'>;

const LONG_TASK_US = 50_000;
const KINDS_OF_WORK: [RegExp, Group['work']][] = [
  [/^(Layout|UpdateLayoutTree)$/, 'layout'],
  [/^(ParseHTML|ParseAuthorStyleSheet|v8\.compile\w*)$/, 'parsing'],
  [/^(PrePaint|Paint|Layerize|Commit)$/, 'painting'],
  [/^(Major|Minor)GC$/, 'garbage'],
  [/^(ProfileCall|FunctionCall|EvaluateScript|RunMicrotasks)$/, 'script'],
];

/** Built-in functions have no file, so their time goes to the function that called them. */
function functionOf(event: Types.Events.Event): MeasuredFunction | undefined {
  if (!Types.Events.isProfileCall(event) || !event.callFrame.url) return undefined;
  const { functionName: name, url, lineNumber, columnNumber } = event.callFrame;
  return { name, url, line: Math.max(lineNumber, 0) + 1, column: Math.max(columnNumber, 0) + 1 };
}

const keyOf = ({ work, culprit }: Cause) => `${work} ${culprit?.url}:${culprit?.line}:${culprit?.column}`;

/** The function and the kind of work that took most of a task's time. */
function causeOf(task: Node): Cause {
  const times = new Map<string, { cause: Cause; time: number }>();
  const unvisited: [Node, Cause][] = [[task, { work: 'other' }]];
  for (const [{ entry: event, selfTime = 0, children }, outer] of unvisited) {
    const own = functionOf(event);
    const work = KINDS_OF_WORK.find(([pattern]) => pattern.test(event.name))?.[1] ?? outer.work;
    const cause = { work, culprit: own ?? outer.culprit, entry: outer.entry ?? own };
    const sum = times.get(keyOf(cause)) ?? { cause, time: 0 };
    sum.time += selfTime;
    times.set(keyOf(cause), sum);
    for (const child of children) unvisited.push([child, cause]);
  }
  const { cause } = [...times.values()].reduce((most, each) => (each.time > most.time ? each : most));
  return { ...cause, entry: keyOf({ ...cause, culprit: cause.entry }) === keyOf(cause) ? undefined : cause.entry };
}

/** The tasks of 50 ms or more on the main threads of the page and its frames, grouped by cause. */
export function longTasksOf(data: Handlers.Types.HandlerData, events: TraceEvent[]): PerformanceReport['longTasks'] {
  const profilerStarts = events.filter(({ name }) => name === 'Profile');
  // Starting the profiler can itself take a long task, for which the page is not to blame.
  const startsProfiler = ({ entry: { pid, tid, ts, dur } }: Node) =>
    profilerStarts.some(
      (start) => start.pid === pid && start.tid === tid && start.ts >= ts && start.ts <= ts + (dur ?? 0),
    );
  const tasks = Handlers.Threads.threadsInTrace(data)
    .filter(({ type }) => type === 'MAIN_THREAD')
    .flatMap(({ tree }) => [...tree.roots])
    .filter(({ entry }) => entry.name === 'RunTask' && (entry.dur ?? 0) >= LONG_TASK_US)
    .filter((task) => !startsProfiler(task));
  const groups = new Map<string, Group>();
  for (const task of tasks) {
    const cause = causeOf(task);
    const group = groups.get(keyOf(cause)) ?? { ...cause, count: 0, ms: 0 };
    group.count += 1;
    group.ms += Math.round((task.entry.dur ?? 0) / 1000);
    groups.set(keyOf(cause), group);
  }
  const worst = [...groups.values()].sort((one, other) => other.ms - one.ms);
  return { count: tasks.length, ms: worst.reduce((sum, { ms }) => sum + ms, 0), worst: worst.slice(0, MAX_LISTED) };
}
