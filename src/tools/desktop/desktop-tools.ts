import type { Tool } from '../tool.ts';
import { desktopKeyboardType, desktopMouseClick, desktopSpecialKey } from './input.ts';
import { desktopDiff, desktopFind, desktopScreenshot } from './looking.ts';
import { desktopWait } from './waiting.ts';

export const desktopTools: Tool[] = [
  desktopScreenshot,
  desktopMouseClick,
  desktopKeyboardType,
  desktopSpecialKey,
  desktopFind,
  desktopDiff,
  desktopWait,
];
