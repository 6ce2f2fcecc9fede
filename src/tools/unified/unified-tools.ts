import { z } from 'zod';
import type { Tool } from '../tool.ts';
import { findElement } from './find-element.ts';
import { interactElement } from './interact-element.ts';
import { manageTab } from './manage-tab.ts';
import { navigatePage } from './navigate-page.ts';
import { olderName } from './older-name.ts';

function typeText(): Tool {
  const tool = olderName('type_text', interactElement, 'type');
  return {
    ...tool,
    input: tool.input.extend({ text: z.string().optional() }),
    run: ({ text, ...args }, context) => tool.run({ value: text, ...args }, context),
  };
}

export const unifiedTools: readonly Tool[] = [
  interactElement,
  manageTab,
  navigatePage,
  findElement,
  olderName('click_element', interactElement, 'click'),
  typeText(),
  olderName('query', findElement, 'find', ['find_all']),
  olderName('new_tab', manageTab, 'create'),
  olderName('close_tab', manageTab, 'close'),
];
