// A process of its own: reads a PDF on stdin and writes the text of each page as a line of JSON.
import { createRequire } from 'node:module';
import { buffer } from 'node:stream/consumers';
import { getDocumentProxy, getResolvedPDFJS } from 'unpdf';

const PASSWORD_EXIT_CODE = 3;
const UNREADABLE_EXIT_CODE = 4;

// PDF.js is written for Node 24.
if (Number.parseInt(process.versions.node, 10) < 24) createRequire(import.meta.url)('core-js/stable');
await getResolvedPDFJS();

try {
  const pdf = await getDocumentProxy(new Uint8Array(await buffer(process.stdin)), { verbosity: 0 });
  for (let number = 1; number <= pdf.numPages; number++) {
    const page = await pdf.getPage(number);
    const { items } = await page.getTextContent();
    const text = items.map((item) => ('str' in item ? item.str + (item.hasEOL ? '\n' : '') : '')).join('');
    process.stdout.write(`${JSON.stringify(text)}\n`);
    page.cleanup();
  }
} catch (error) {
  process.exitCode =
    error instanceof Error && error.name === 'PasswordException' ? PASSWORD_EXIT_CODE : UNREADABLE_EXIT_CODE;
}
