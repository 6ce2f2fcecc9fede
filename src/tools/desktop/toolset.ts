import { defineToolset } from '../tool.ts';
import { desktopKeyboardType, desktopMouseClick, desktopSpecialKey } from './input.ts';
import { desktopDiff, desktopFind, desktopScreenshot } from './looking.ts';
import { desktopWait } from './waiting.ts';

export const desktop = defineToolset({
  name: 'desktop',
  description: 'Mouse and keys on the whole screen',
  capabilities: ['browsers', 'screens'],
  tools: [
    desktopScreenshot,
    desktopMouseClick,
    desktopKeyboardType,
    desktopSpecialKey,
    desktopFind,
    desktopDiff,
    desktopWait,
  ],
});
