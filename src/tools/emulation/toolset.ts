import { defineToolset } from '../tool.ts';
import { emulate } from './emulate.ts';
import { getConfig } from './get-config.ts';
import { initScript } from './init-script.ts';
import { permissions } from './permissions.ts';

export const emulation = defineToolset({
  name: 'emulation',
  description: 'Slow network and CPU, location, permissions, init scripts',
  grantedByDefault: true,
  capabilities: ['browsers'],
  tools: [emulate, permissions, initScript, getConfig],
});
