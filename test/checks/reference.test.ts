// docs/settings.md and docs/cli.md are made here, from the schema and the commands. `npm run docs` rewrites them.
import { expect, test } from 'vitest';
import { variableName } from '../../src/config/environment.ts';
import { childOf, keysOf, outlineOf, settingsOf } from '../../src/config/outline.ts';
import { settingsSchema } from '../../src/config/settings.ts';
import { allCommands } from '../harness/public-names.ts';
import { code, table } from './markdown.ts';

const NOTICE = '<!-- Made by `npm run docs`, in test/checks/reference.test.ts. -->';

const sentence = (text) => text.replace(/^[a-z]/, (first) => first.toUpperCase()).replace(/\.?$/, '.');

const SETTINGS_INTRODUCTION = `# Settings

${NOTICE}

Every setting is optional. Each source below beats the ones after it.

| Source | Example |
|---|---|
| A flag of \`serve\` | \`--port 9000\` |
| The environment | \`${variableName(['browser', 'idle_timeout'])}=10m\` for \`browser.idle_timeout\` |
| \`.env\` in the working folder, then in the data folder | the same names |
| \`wheelhouse.yaml\` in the data folder, or the file that \`--config\` names | below |

\`\`\`yaml
public_url: https://wheelhouse.example.com
browser:
  idle_timeout: 10m
egress:
  allow: ["localhost:3000"]
\`\`\`

- Settings are read at start. Restart the hub to apply a change; after SIGTERM, browsers carry on meanwhile.
- A duration is seconds, or a number with \`ms\`, \`s\`, \`m\`, \`h\` or \`d\`. A size is bytes, or a number with \`KB\`, \`MB\` or \`GB\`.
- An empty value is unset, except in a policy rule, where it is an error. A list from a stronger source replaces the weaker one's.
- In a variable, a list has commas between its items. Rules and named entries are written as JSON.
- A wrong or unknown key stops start-up with its file, its line and the nearest valid key. The value is never shown.
- So does a value that could never work: one in curly quotes, several hosts or names in one item, a pattern that cannot match.
- Files are UTF-8, or UTF-16 with a BOM. CRLF, quoted numbers and the letter case of keys make no difference.
- A line of \`.env\` is \`NAME=value\` or \`export NAME=value\`. Nothing in it is expanded. Put a value that has \`#\`, \`$\` or a backslash in single quotes.

These variables say where things are, and have no key in the file:

| Variable | Meaning |
|---|---|
| \`WHEELHOUSE_DATA_DIR\` | The data folder. By default \`$XDG_DATA_HOME/wheelhouse\`, else \`~/.local/share/wheelhouse\`, or \`/var/lib/wheelhouse\` for root |
| \`WHEELHOUSE_CONFIG\` | The settings file |
| \`WHEELHOUSE_URL\`, \`WHEELHOUSE_TOKEN\` | The hub that \`wheelhouse stdio\` bridges to and \`wheelhouse call\` calls, and its token |
| \`WHEELHOUSE_SEAT\` | Gives a [shell](shell.md) a current tab of its own |`;

/** A setting, followed by the keys of its entries if it has any. */
function withEntries({ path, outline }) {
  const entry = outline.items ?? childOf(outline, 'NAME');
  const name = path.join('.');
  if (keysOf(entry).size === 0) return [{ name, outline }];
  return [{ name, outline }, ...settingsOf(entry, [outline.items ? `${name}[]` : `${name}.NAME`]).flatMap(withEntries)];
}

function settingRow({ name, outline }) {
  const choices = (outline.enum ?? outline.items?.enum)?.map(code).join(', ');
  const written = typeof outline.default === 'object' ? JSON.stringify(outline.default) : String(outline.default ?? '');
  const meaning = [outline.description, choices && `${outline.items ? 'Any' : 'One'} of ${choices}`];
  return [
    code(name),
    /^(|\[\]|\{\})$/.test(written) ? '' : code(written),
    meaning.filter(Boolean).map(sentence).join(' '),
  ];
}

test('docs/settings.md describes every setting', async () => {
  const sections = new Map([['Hub', []]]);
  for (const setting of settingsOf(outlineOf(settingsSchema))) {
    const rows = withEntries(setting);
    const title = setting.path.length === 1 && rows.length === 1 ? 'Hub' : code(setting.path[0]);
    sections.set(title, [...(sections.get(title) ?? []), ...rows]);
  }
  expect
    .soft([...sections.values()].flat().flatMap(({ name, outline }) => (outline.description ? [] : name)))
    .toEqual([]);
  const parts = [...sections].map(
    ([title, rows]) => `## ${title}\n\n${table(['Key', 'Default', 'Meaning'], rows.map(settingRow))}`,
  );
  await expect(`${[SETTINGS_INTRODUCTION, ...parts].join('\n\n')}\n`).toMatchFileSnapshot('../../docs/settings.md');
});

const CLI_INTRODUCTION = `# Commands

${NOTICE}

In a checkout, run \`npm run setup\` once; \`node bin/wheelhouse.js\` is then the \`wheelhouse\` command.

- Every command takes \`--data-dir FOLDER\`, \`--config FILE\` and \`--help\`. See [Settings](settings.md).
- Commands act with the data folder's authority: whoever can write to that folder is an admin. Those that
  [use a browser](shell.md) act as an agent, and can use another machine's hub.
- Results go to stdout and logs to stderr. The exit code is 0 on success, 1 on failure, 2 on wrong use, and 3
  while a tool call waits for a person.`;

const COMMON_FLAGS = ['--data-dir', '--config'];

function exampleOf(command) {
  let help = '';
  command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
  return /Example:\n\s+(.*)/.exec(help)?.[1];
}

function commandSection({ command, name }) {
  const help = command.createHelp();
  const flags = command.options
    .filter((option) => !option.hidden && !COMMON_FLAGS.includes(option.long))
    .map((option) => [code(option.flags), sentence(help.optionDescription(option))]);
  return [
    `## ${code(`${name} ${command.usage().replace('[options]', '').trim()}`.trim())}`,
    sentence(command.description()),
    `\`\`\`sh\n${exampleOf(command)}\n\`\`\``,
    ...(flags.length > 0 ? [table(['Flag', 'Meaning'], flags)] : []),
  ].join('\n\n');
}

test('docs/cli.md describes every command, and each has the common flags and an example', async () => {
  const commands = await allCommands();
  for (const { command, name } of commands) {
    const flags = command.options.map((option) => option.long);
    expect.soft(flags, name).toEqual(expect.arrayContaining(COMMON_FLAGS));
    expect.soft(exampleOf(command), name).toContain(`wheelhouse ${name}`);
  }
  const page = `${[CLI_INTRODUCTION, ...commands.map(commandSection)].join('\n\n')}\n`;
  await expect(page).toMatchFileSnapshot('../../docs/cli.md');
});
