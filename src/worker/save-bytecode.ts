// Run by the build.
import { savePlaywrightBytecode } from './processes/playwright-code.ts';

savePlaywrightBytecode();
