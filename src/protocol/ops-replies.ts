// What the `ops` tools answer, shared with the dashboard. Times are milliseconds since 1970.

import type { ConsoleCommand } from './ops-link.ts';

export interface UnitSummary {
  unit_name: string;
  description: string;
  state: string;
  sub_state: string;
  enabled: boolean;
}

export interface UnitStatus extends UnitSummary {
  /** systemd's own word, such as `enabled`, `disabled`, `static` or `masked`. */
  unit_file_state: string;
  pid: number | null;
  last_start: number | null;
  last_failure: { at: number | null; result: string; exit_status?: number } | null;
  log_lines: string[];
  /** Why `log_lines` is empty, when the journal could not be read. */
  log_note?: string;
}

export interface HealthReading {
  load_average: number[];
  cpu_count: number;
  memory_total_bytes: number;
  memory_available_bytes: number;
  unit_memory_bytes: number | null;
  unit_cpu_seconds: number | null;
}

export interface UnitChange extends UnitStatus {
  success: boolean;
  message: string;
  /** After a restart. */
  health?: HealthReading;
}

export interface ProcessSummary {
  pid: number;
  ppid: number;
  user: string;
  name: string;
  /** The start of the masked command line. */
  command: string;
  /** Of one core. */
  cpu_percent: number;
  memory_bytes: number;
  start_time: number;
}

export interface ProcessDetails extends ProcessSummary {
  command_line: string;
  state: string;
  threads: number | null;
  cpu_times: { total_seconds: number; user_seconds?: number; system_seconds?: number };
  /** Null when the hub's user may not look. */
  open_files: { count: number; paths: string[] } | null;
}

export interface ProcessPage {
  processes: ProcessSummary[];
  total_count: number;
  next_offset?: number;
}

export interface ConsoleListing {
  consoles: string[];
  commands: (ConsoleCommand & { console: string })[];
  total_count: number;
  /** Consoles that could not list their commands. */
  failures?: { console: string; error_code: string; message: string }[];
  note?: string;
}
