import { statSync } from 'node:fs';
import type { Logger } from '../../base/logger.ts';
import type { OpsSettings } from '../../config/sections/ops.ts';
import { settingsSchema } from '../../config/settings.ts';
import { readSettingsFile } from '../../config/settings-file.ts';

/** From the file alone: a variable or a stray `.env` must not widen what a privileged process allows. */
export function readAgentSettings(path: string, logger: Logger): OpsSettings {
  const { tools, ops_agent } = readSettingsFile(path, settingsSchema);
  const { uid, mode } = statSync(path);
  if ((uid !== 0 && uid !== process.getuid?.()) || mode & 0o022) {
    logger.warn(`Another user can change ${path}, and so what this agent allows. Mend that with chown and chmod go-w.`);
  }
  return { tools, ops_agent };
}
