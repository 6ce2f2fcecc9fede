import { browserControl } from '../core/browser-control.ts';
import { defineToolset } from '../tool.ts';
import { findElement } from './find-element.ts';
import { interactElement } from './interact-element.ts';
import { manageTab } from './manage-tab.ts';
import { navigatePage } from './navigate-page.ts';

export const unified = defineToolset({
  name: 'unified',
  description: 'The same, in five tools',
  grantedByDefault: true,
  capabilities: ['browsers', 'lifecycle', 'screens', 'files'],
  tools: [browserControl, interactElement, manageTab, navigatePage, findElement],
});
