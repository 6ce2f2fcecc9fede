import { defineToolset } from '../tool.ts';
import { pdfSave } from './pdf-tool.ts';

export const pdf = defineToolset({
  name: 'pdf',
  description: 'Save pages as PDF',
  grantedByDefault: true,
  capabilities: ['browsers', 'files'],
  tools: [pdfSave],
});
