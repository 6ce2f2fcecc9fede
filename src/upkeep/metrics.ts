import { statfs } from 'node:fs/promises';
import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from 'prom-client';
import { VERSION } from '../base/installation.ts';
import type { BrowserState } from '../browsers/browser.ts';
import type { Settings } from '../config/settings.ts';
import type { Journal } from '../journal/journal.ts';
import type { Store } from '../store/store.ts';

interface MetricsDeps {
  settings: Pick<Settings, 'data_dir'>;
  store: Store;
  journal: Journal;
}

type Tables = {
  browsers: { state: BrowserState; owner_id: string | null };
  requests: { state: string; expires_at: number };
};

const DURATION_BUCKETS = [0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 25, 45];

// The default metrics start a monitor that cannot be stopped, so all hubs in one process share them.
let processRegistry: Registry | undefined;
function processMetrics(): Registry {
  if (!processRegistry) {
    processRegistry = new Registry();
    collectDefaultMetrics({ register: processRegistry, eventLoopMonitoringPrecision: 50 });
  }
  return processRegistry;
}

function addGauges(registers: Registry[], { settings, store }: MetricsDeps): void {
  const db = store.db.withTables<Tables>();
  new Gauge({ name: 'wheelhouse_build_info', help: 'Always 1', labelNames: ['version'], registers }).set(
    { version: VERSION },
    1,
  );
  new Gauge({
    name: 'wheelhouse_browsers',
    help: 'Browsers in each state, warm spares aside',
    labelNames: ['state'],
    registers,
    async collect() {
      const counts: Record<BrowserState, number> = { starting: 0, running: 0, stopping: 0, asleep: 0, failed: 0 };
      const owned = db.selectFrom('browsers').where('owner_id', 'is not', null);
      const rows = await owned
        .select(['state', db.fn.countAll().as('count')])
        .groupBy('state')
        .execute();
      for (const { state, count } of rows) counts[state] = Number(count);
      for (const [state, count] of Object.entries(counts)) this.set({ state }, count);
    },
  });
  new Gauge({
    name: 'wheelhouse_requests_waiting',
    help: 'Handoffs, questions and approvals that wait for a person',
    registers,
    async collect() {
      const waiting = db.selectFrom('requests').where('state', '=', 'pending').where('expires_at', '>', Date.now());
      this.set(Number((await waiting.select(db.fn.countAll().as('count')).executeTakeFirstOrThrow()).count));
    },
  });
  new Gauge({
    name: 'wheelhouse_disk_free_bytes',
    help: "Room on the data folder's disk",
    registers,
    async collect() {
      const { bavail, bsize } = await statfs(settings.data_dir);
      this.set(bavail * bsize);
    },
  });
}

/** Counts what this hub journals. A name outside `toolNames` is an agent's own text, and never becomes a label. */
export function createMetrics(deps: MetricsDeps, toolNames: readonly string[]): Registry {
  const own = new Registry();
  const registers = [own];
  const known = new Set(toolNames);
  const calls = new Counter({
    name: 'wheelhouse_tool_calls_total',
    help: 'Tool calls that have ended',
    labelNames: ['tool', 'outcome'],
    registers,
  });
  const durations = new Histogram({
    name: 'wheelhouse_tool_call_duration_seconds',
    help: 'How long tool calls took',
    labelNames: ['tool'],
    buckets: DURATION_BUCKETS,
    registers,
  });
  const events = new Counter({
    name: 'wheelhouse_events_total',
    help: 'Journal entries other than calls',
    labelNames: ['kind', 'action'],
    registers,
  });
  addGauges(registers, deps);

  deps.journal.follow(({ kind, action, outcome, duration_ms }) => {
    if (kind !== 'call') return events.inc({ kind, action });
    const tool = known.has(action) ? action : 'unknown';
    calls.inc({ tool, outcome });
    if (duration_ms !== null) durations.observe({ tool }, duration_ms / 1000);
  });
  return Registry.merge([own, processMetrics()]);
}
