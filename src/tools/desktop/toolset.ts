import { defineToolset } from '../tool.ts';
import { desktopKeyboardType, desktopMouseClick, desktopSpecialKey } from './mouse-keyboard.ts';
import { desktopDiff, desktopFind, desktopScreenshot } from './screenshot-find-diff.ts';
import { desktopWait } from './wait.ts';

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
