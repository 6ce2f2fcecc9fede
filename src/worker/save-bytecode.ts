// Run by the build.
import { savePlaywrightBytecode } from './parts/playwright-code.ts';

savePlaywrightBytecode();
