import { defineToolset } from '../tool.ts';
import { executeConsoleCommand, listConsoleCommands } from './console.ts';
import { getProcessDetails, listProcesses, sendSignal } from './processes.ts';
import { controlService, getServiceStatus, listServices, setServiceEnabled } from './services.ts';

export const ops = defineToolset({
  name: 'ops',
  description: 'Services and processes',
  tools: [
    executeConsoleCommand,
    listConsoleCommands,
    listServices,
    getServiceStatus,
    controlService,
    setServiceEnabled,
    listProcesses,
    getProcessDetails,
    sendSignal,
  ],
});
