import type { Tool } from '../tool.ts';
import { findElement } from './find-element.ts';
import { interactElement } from './interact-element.ts';
import { manageTab } from './manage-tab.ts';
import { navigatePage } from './navigate-page.ts';
import { olderName } from './older-name.ts';

export const unifiedTools: readonly Tool[] = [
  interactElement,
  manageTab,
  navigatePage,
  findElement,
  olderName('click_element', interactElement, 'click'),
  { ...olderName('type_text', interactElement, 'type'), olderArguments: { text: 'value' } },
  olderName('query', findElement, 'find', ['find_all']),
  olderName('new_tab', manageTab, 'create'),
  olderName('close_tab', manageTab, 'close'),
];
