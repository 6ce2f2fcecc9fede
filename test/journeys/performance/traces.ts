import 'core-js/actual/iterator/index.js';
import { gunzipSync } from 'node:zlib';
import { Processor } from '@paulirish/trace_engine';
import { fetchStored, fileIdIn } from '../../harness/files.ts';

/** The text of the trace that a reply names. */
export async function traceOf(agent, reply) {
  const bytes = await fetchStored(agent, fileIdIn(reply));
  return String(reply.includes('.gz"') ? gunzipSync(bytes) : bytes);
}

/** What DevTools' engine makes of a saved file. */
export async function readByDevTools(trace) {
  const { traceEvents, metadata } = JSON.parse(trace);
  const engine = Processor.TraceProcessor.createWithAllHandlers();
  await engine.parse(traceEvents, { metadata });
  return { data: engine.data, insights: [...engine.insights.values()].at(-1)?.model };
}

/** The number after `label` in a reply. */
export function figure(reply, label) {
  const [, value] = new RegExp(`${label} ([\\d.]+)`).exec(reply) ?? [];
  if (value === undefined) throw new Error(`No ${label} in:\n${reply}`);
  return Number(value);
}
