import { defineToolset } from '../tool.ts';
import { accessibilityAudit } from './accessibility-audit.ts';
import { compareScreenshot } from './compare-screenshot.ts';
import { heapSnapshot } from './heap-snapshot.ts';
import { hideHighlight, highlight } from './highlight.ts';
import { measurePerformance } from './performance.ts';
import { startRecording, stopRecording } from './recording.ts';
import { startTracing, stopTracing } from './tracing.ts';
import { VIDEO_TOOLS } from './video.ts';

/** Granted by default, so a tool here may show no more of a browser than `core`, `network` and `storage` do. */
export const devtools = defineToolset({
  name: 'devtools',
  description: 'Measure, debug and record pages',
  grantedByDefault: true,
  capabilities: ['browsers', 'files'],
  tools: [
    ...VIDEO_TOOLS,
    startTracing,
    stopTracing,
    highlight,
    hideHighlight,
    measurePerformance,
    accessibilityAudit,
    heapSnapshot,
    compareScreenshot,
    startRecording,
    stopRecording,
  ],
});
