import { defineToolset } from '../tool.ts';
import { generateLocator } from './generate-locator.ts';
import { verifyTools } from './verify.ts';

export const testing = defineToolset({
  name: 'testing',
  description: 'Checks of a page, and Playwright locators',
  grantedByDefault: true,
  capabilities: ['browsers'],
  tools: [generateLocator, ...verifyTools],
});
