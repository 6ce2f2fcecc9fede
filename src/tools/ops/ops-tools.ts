import type { Tool } from '../tool.ts';
import { executeConsoleCommand, listConsoleCommands } from './console.ts';
import { getProcessDetails, listProcesses, sendSignal } from './processes.ts';
import { controlService, getServiceStatus, listServices, setServiceEnabled } from './services.ts';

export const opsTools: readonly Tool[] = [
  executeConsoleCommand,
  listConsoleCommands,
  listServices,
  getServiceStatus,
  controlService,
  setServiceEnabled,
  listProcesses,
  getProcessDetails,
  sendSignal,
];
