// An agent runs a command for each step, so those commands load only what they use.
import { SHORT_FORMS } from './shell/short-forms.ts';

const [name = '', ...words] = process.argv.slice(2);

if (name === 'call' || Object.hasOwn(SHORT_FORMS, name)) {
  const { runToolCommand } = await import('./shell/run.ts');
  process.exitCode = await runToolCommand(name, words);
} else if (name === 'files') {
  const [{ runProgram }, { addFiles }] = await Promise.all([import('./program.ts'), import('./files.ts')]);
  await runProgram([addFiles]);
} else {
  await import('./main.ts');
}
