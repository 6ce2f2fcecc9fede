import { type Command, InvalidArgumentError } from 'commander';
import { addCommand } from './command.ts';

const saved = () => import('./routine-saved.ts');
const runs = () => import('./routine-runs.ts');

const collect = (value: string, earlier: string[] = []) => [...earlier, value];

function parseStep(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Give the number of a step, from 1.');
  return Number(text);
}

function withRunOptions(command: Command): Command {
  return command
    .option('--param <name=value>', 'a parameter; with no =value, it is read from PARAM_NAME; repeatable', collect)
    .option('--junit <file>', 'write a JUnit XML report, with a test case for each row')
    .option('--output <folder>', "fetch the run's downloads and its results file into this folder")
    .option('--detach', "print the run's id and do not wait for it");
}

export function addRoutine(program: Command): void {
  const group = program
    .command('routine')
    .description('list, run, export and import routines, on the hub at WHEELHOUSE_URL or else the local one')
    .addHelpText('after', '\nExample:\n  wheelhouse routine run file_ticket --param subject="Printer jam"');
  const add = (usage: string, description: string, example: string, json = true) =>
    addCommand(group, { usage, description, example: `routine ${example}`, json }).option(
      '--user <name>',
      'act as this account of the local hub (default: owner)',
    );

  add('list', 'list the saved routines', 'list').action(async (options) => (await saved()).list(options));

  add('get <name>', "show a routine's parameters and steps", 'get file_ticket').action(async (name, options) =>
    (await saved()).get(name, options),
  );

  const run = add(
    'run <name-or-file>',
    'run a saved routine, or a .yaml file without saving it; exits with 1 unless every row succeeds',
    'run file_ticket --rows tickets.csv --junit report.xml',
  )
    .option('--rows <file>', 'a CSV or JSON file: one run for each row')
    .option('--encoding <name>', 'of a rows file that is not UTF-8, such as windows-1252')
    .option('--upload <file>', "add this file to the browser's files first, for a step to upload; repeatable", collect)
    .option('--browser <name>', 'the browser to run in (default: the one that a call with no browser_id gets)');
  withRunOptions(run).action(async (name, options) => (await runs()).run(name, options));

  add('status [run]', 'show a run, or list the latest runs', 'status').action(async (id, options) =>
    (await runs()).status(id, options),
  );

  const resume = add('resume <run>', 'go on with a run that has stopped or was cancelled', 'resume run_k3v9x0q2m7ta')
    .option('--from <step>', 'the step to go on from', parseStep)
    .option('--keep', 'put what was done by hand into the routine')
    .option('--skip', 'give up the row at which it stopped');
  withRunOptions(resume).action(async (id, options) => (await runs()).resume(id, options));

  add('cancel <run>', 'end a run before its next step', 'cancel run_k3v9x0q2m7ta').action(async (id, options) =>
    (await runs()).cancel(id, options),
  );

  add(
    'export <name> [file]',
    'write a routine as .yaml, or as a Playwright test (.spec.ts); with no file, print the YAML',
    'export file_ticket tests/file-ticket.spec.ts',
    false,
  ).action(async (name, file, options) => (await saved()).exportTo(name, file, options));

  add('import <file>', 'save a routine from its .yaml file', 'import file_ticket.yaml --replace')
    .option('--name <name>', 'in place of the name in the file')
    .option('--replace', 'replace a routine of that name')
    .action(async (file, options) => (await saved()).importFrom(file, options));

  add('delete <name>', 'delete a routine; its past runs stay', 'delete file_ticket').action(async (name, options) =>
    (await saved()).remove(name, options),
  );
}
