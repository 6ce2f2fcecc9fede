import { type Handlers, type Insights, Processor, Types } from '@paulirish/trace_engine';
import { MAX_LISTED, type MeasuredElement, type PerformanceReport } from '../../../protocol/commands/performance.ts';
import { longTasksOf } from './long-tasks.ts';
import type { TraceEvent } from './trace-event.ts';

type Data = Handlers.Types.HandlerData;
type InsightSet = Insights.Types.InsightSet;
type Shifts = PerformanceReport['shifts'];
type ElementOf = (event: Types.Events.Event, node: number | undefined, description?: string) => MeasuredElement;

const toMs = (microseconds: number) => Math.round(microseconds / 1000);

/** `IMG id='hero' class='wide'` as `img#hero`. A shifted box has the name of its kind of layout in front. */
function tagOf(description = ''): string {
  const [, tag = 'element', id, className] =
    /(?:^|\s)([A-Z][A-Z\d-]*|svg)(?: id='([^']*)')?(?: class='([^' ]*)[^']*')?$/.exec(description) ?? [];
  return tag.toLowerCase() + (id ? `#${id}` : className ? `.${className}` : '');
}

function lcpOf({ model }: InsightSet, elementOf: ElementOf): NonNullable<PerformanceReport['load']>['lcp'] {
  const { lcpMs, lcpEvent, lcpRequest, subparts } = model.LCPBreakdown ?? {};
  if (lcpMs === undefined || !lcpEvent) return undefined;
  const { checklist } = model.LCPDiscovery ?? {};
  return {
    ms: Math.round(lcpMs),
    element: elementOf(lcpEvent, lcpEvent.args.data?.nodeId, lcpEvent.args.data?.nodeName),
    url: lcpRequest?.args.data.url,
    phases: subparts && {
      firstByteMs: toMs(subparts.ttfb.range),
      loadDelayMs: subparts.loadDelay && toMs(subparts.loadDelay.range),
      loadMs: subparts.loadDuration && toMs(subparts.loadDuration.range),
      renderDelayMs: toMs(subparts.renderDelay.range),
    },
    lazy: checklist?.eagerlyLoaded.value === false,
    undiscoverable: checklist?.requestDiscoverable.value === false,
  };
}

/** The last new document, or else the last change of address within one. */
function loadOf(data: Data, sets: InsightSet[], elementOf: ElementOf): PerformanceReport['load'] {
  const isInPage = ({ navigation }: InsightSet) => !!navigation && Types.Events.isSoftNavigationStart(navigation);
  const set = sets.findLast((each) => each.navigation && !isInPage(each)) ?? sets.findLast(isInPage);
  if (!set?.navigation) return undefined;
  const scores = data.PageLoadMetrics.metricScoresByFrameId.get(set.frameId)?.get(set.navigation);
  const fcp = [...(scores?.values() ?? [])].find(({ metricName }) => metricName === 'FCP');
  const blocking = (set.model.RenderBlocking?.renderBlockingRequests ?? []).toSorted((a, b) => b.dur - a.dur);
  return {
    url: set.url.href,
    inPage: isInPage(set),
    fcpMs: fcp && toMs(fcp.timing),
    lcp: lcpOf(set, elementOf),
    blocking: {
      count: blocking.length,
      slowest: blocking
        .slice(0, MAX_LISTED)
        .map(({ dur, args: { data } }) => ({ url: data.url, ms: toMs(dur), bytes: data.encodedDataLength })),
    },
  };
}

function causesOf(found: Insights.Models.CLSCulprits.LayoutShiftRootCausesData | undefined): Shifts['causes'] {
  if (!found) return [];
  return [
    ...found.unsizedImages.map(({ paintImageEvent }) => ({
      kind: 'image' as const,
      url: paintImageEvent.args.data.url,
    })),
    ...found.webFonts.map(({ args }) => ({ kind: 'font' as const, url: args.data.url })),
    ...found.iframes.map(({ url }) => ({ kind: 'iframe' as const, url })),
    ...found.nonCompositedAnimations.map(() => ({ kind: 'animation' as const })),
  ];
}

/** CLS is the score of the worst burst of shifts. What moved is listed from that burst's largest shift down. */
function shiftsOf(sets: InsightSet[], elementOf: ElementOf): Shifts {
  const scoreOf = ({ model }: InsightSet) => model.CLSCulprits?.worstCluster?.clusterCumulativeScore ?? 0;
  const [worst] = sets.toSorted((one, other) => scoreOf(other) - scoreOf(one));
  const { worstCluster, shifts: found } = worst?.model.CLSCulprits ?? {};
  const sizeOf = ({ args }: Types.Events.SyntheticLayoutShift) => args.data?.weighted_score_delta ?? 0;
  const shifts = (worstCluster?.events ?? []).toSorted((one, other) => sizeOf(other) - sizeOf(one));

  const moved = new Map<number, Shifts['moved'][number]>();
  for (const shift of shifts) {
    for (const { node_id: node, old_rect: from, new_rect: to, debug_name } of shift.args.data?.impacted_nodes ?? []) {
      const entry = moved.get(node) ?? { element: elementOf(shift, node, debug_name), x: 0, y: 0 };
      moved.set(node, entry);
      // A box that was or is out of view has an empty rectangle, and so no distance.
      if (from[2] === 0 || to[2] === 0) continue;
      entry.x += to[0] - from[0];
      entry.y += to[1] - from[1];
    }
  }
  const causes = new Map(
    shifts.flatMap((shift) => causesOf(found?.get(shift))).map((each) => [each.kind + each.url, each]),
  );
  return {
    score: worstCluster?.clusterCumulativeScore ?? 0,
    moved: [...moved.values()].slice(0, MAX_LISTED),
    causes: [...causes.values()].slice(0, MAX_LISTED),
  };
}

function interactionOf({ UserInteractions }: Data, elementOf: ElementOf): PerformanceReport['interaction'] {
  const slowest = UserInteractions.longestInteractionEvent;
  if (!slowest) return undefined;
  const node = slowest.args.data.beginEvent.args.data.nodeId;
  // A dialog ends an interaction while its handler still runs.
  const overrun = Math.max(0, -slowest.presentationDelay);
  return {
    kind: slowest.type.startsWith('key') || slowest.type === 'input' ? 'key' : 'pointer',
    ms: toMs(slowest.dur),
    element: node ? elementOf(slowest, node) : undefined,
    inputDelayMs: toMs(slowest.inputDelay),
    handlersMs: toMs(slowest.mainThreadHandling - overrun),
    paintDelayMs: toMs(slowest.presentationDelay + overrun),
  };
}

/** The figures of DevTools' Performance panel, by the panel's own engine. `mainProcess` holds the tab's page now. */
export async function measure(events: TraceEvent[], mainProcess: number) {
  const engine = Processor.TraceProcessor.createWithAllHandlers();
  await engine.parse(events as unknown as Types.Events.Event[], {});
  const { data } = engine;
  if (!data) throw new Error('The engine has no result.');
  const sets = [...(engine.insights?.values() ?? [])].sort((one, other) => one.bounds.min - other.bounds.min);
  // Each process numbers its own nodes, so another's number would name the wrong element.
  const elementOf: ElementOf = ({ pid }, node, description) => ({
    role: tagOf(description),
    name: '',
    node: pid === mainProcess ? node : undefined,
  });
  return {
    load: loadOf(data, sets, elementOf),
    shifts: shiftsOf(sets, elementOf),
    interaction: interactionOf(data, elementOf),
    longTasks: longTasksOf(data, events),
  };
}
