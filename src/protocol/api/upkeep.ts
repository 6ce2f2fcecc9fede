import { z } from 'zod';
import { defineEndpoint } from './endpoint.ts';
import { journalFilterSchema } from './journal.ts';

export const AUDIT_FORMATS = ['jsonl', 'csv'] as const;
export type AuditFormat = (typeof AUDIT_FORMATS)[number];

export const exportAudit = defineEndpoint({
  method: 'GET',
  path: '/api/audit/export',
  summary: 'Download the journal, newest first, as JSON lines or CSV',
  access: { role: 'admin', person: true },
  query: journalFilterSchema.extend({ format: z.enum(AUDIT_FORMATS).default('jsonl') }),
});

export const getMetrics = defineEndpoint({
  method: 'GET',
  path: '/metrics',
  summary: "Read the hub's metrics, in Prometheus's text format",
  access: { role: 'admin' },
});

export const getOpenApi = defineEndpoint({
  method: 'GET',
  path: '/api/openapi.json',
  summary: 'Read this document',
  access: { role: 'viewer' },
  response: z.record(z.string(), z.unknown()),
});
