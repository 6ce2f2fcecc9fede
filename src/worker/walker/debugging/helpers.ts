import { auditDocument, auditedElements, finishAudit, prepareAudit } from './audit.ts';
import { drawOutlines } from './draw-outlines.ts';
import { drawnBoxes } from './drawn-boxes.ts';
import { nameElements } from './name-elements.ts';

export const debuggingHelpers = {
  prepareAudit,
  auditDocument,
  finishAudit,
  auditedElements,
  drawnBoxes,
  drawOutlines,
  nameElements,
};
