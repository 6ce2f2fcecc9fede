import { exportAudit, getMetrics, getOpenApi } from '../../protocol/api/upkeep.ts';
import type { Invoker } from '../../tools/pipeline/invoke.ts';
import type { Services } from '../../tools/services.ts';
import { exportAuditLog } from '../../upkeep/audit-export.ts';
import { createMetrics } from '../../upkeep/metrics.ts';
import { API_HEADERS } from '../error-response.ts';
import { openApiDocument } from '../openapi.ts';
import { type Route, route } from '../route.ts';

const MEDIA_TYPES = { jsonl: 'application/x-ndjson', csv: 'text/csv' };

function streamOf(pieces: AsyncGenerator<string>): ReadableStream<Uint8Array> {
  return new ReadableStream({
    async pull(controller) {
      const { done, value } = await pieces.next();
      if (done) controller.close();
      else controller.enqueue(Buffer.from(value));
    },
  });
}

/** `allRoutes` is called lazily, so its list may include these routes. */
export function upkeepRoutes(services: Services, { registry }: Invoker, allRoutes: () => Route[]): Route[] {
  const { journal, publicUrl } = services;
  const metrics = createMetrics(
    services,
    registry.tools.map((tool) => tool.name),
  );
  let document: ReturnType<typeof openApiDocument> | undefined;

  return [
    route(getOpenApi, async () => {
      document ??= openApiDocument(
        allRoutes().map(({ endpoint }) => endpoint),
        publicUrl,
        registry,
      );
      return document;
    }),

    route(getMetrics, async () => {
      return new Response(await metrics.metrics(), {
        headers: { ...API_HEADERS, 'content-type': metrics.contentType },
      });
    }),

    route(exportAudit, async ({ caller, query: { format, ...filter } }) => {
      const summary = `Exported the audit log as ${format}`;
      await journal.record({ kind: 'account', action: 'audit.exported', summary, caller, details: filter });
      const name = `wheelhouse-audit-${new Date().toISOString().slice(0, 10)}.${format}`;
      return new Response(streamOf(exportAuditLog(journal, filter, format)), {
        headers: {
          ...API_HEADERS,
          'content-type': `${MEDIA_TYPES[format]}; charset=utf-8`,
          'content-disposition': `attachment; filename="${name}"`,
        },
      });
    }),
  ];
}
