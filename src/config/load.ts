import { variableLayers } from './environment.ts';
import { parseLayers } from './layers.ts';
import { type Locations, locate } from './locate.ts';
import { outlineOf } from './outline.ts';
import { type Settings, settingsSchema } from './settings.ts';
import { fileLayer } from './settings-file.ts';

/** Flags beat the environment, which beats `.env`, which beats the settings file. Creates nothing. */
export function loadSettings(
  locations: Locations,
  flagValues: Record<string, unknown> = {},
  env: NodeJS.ProcessEnv = process.env,
): Settings {
  const { dataDir, settingsFile, settingsFileIsNamed, variables } = locate(locations, env);
  const settings = parseLayers(settingsSchema, [
    fileLayer(settingsFile, { required: settingsFileIsNamed }),
    ...variableLayers(variables, outlineOf(settingsSchema)),
    { values: flagValues, placeOf: () => 'The command line' },
  ]);
  return { ...settings, data_dir: dataDir };
}
