import type { PerformanceReport } from '../../../protocol/commands/performance.ts';
import type { Secret } from '../../secrets/known-secrets.ts';

export interface Job {
  /** Frames that are known to be the tab's, its main frame first. The trace names the others. */
  frames: string[];
  secrets: readonly Secret[];
  compress: boolean;
}

export interface Analysis {
  /** Not masked yet. */
  report: PerformanceReport;
  /** Of each document that the tab showed. They decide which secrets apply. */
  addresses: string[];
}
