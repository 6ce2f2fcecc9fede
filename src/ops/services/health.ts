import { availableParallelism, freemem, loadavg, totalmem } from 'node:os';
import type { HealthReading } from '../../protocol/ops-replies.ts';
import type { ProcessSource } from '../processes/process-source.ts';
import type { Unit } from './service-manager.ts';

/** Where systemd does no accounting, the unit's main process stands in for the unit. */
export async function readHealth(unit: Unit, processes: ProcessSource, signal: AbortSignal): Promise<HealthReading> {
  const main = unit.pid ? await processes.one(unit.pid, signal) : undefined;
  return {
    load_average: loadavg().map((load) => Math.round(load * 100) / 100),
    cpu_count: availableParallelism(),
    memory_total_bytes: totalmem(),
    memory_available_bytes: freemem(),
    unit_memory_bytes: unit.memoryBytes ?? main?.memoryBytes ?? null,
    unit_cpu_seconds: unit.cpuSeconds ?? main?.cpuTimes.total_seconds ?? null,
  };
}
