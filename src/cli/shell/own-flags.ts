import { WheelhouseError } from '../../base/errors.ts';

/** The flags that are the command's own, beside --data-dir, --config, --json and --help. The rest are the tool's. */
export const OWN_FLAGS = {
  '--seat <name>': 'whose current tab to use (default: WHEELHOUSE_SEAT, or else one for each project)',
  '--tools <sets>': 'on the local hub, the toolsets to use (default: those that a token gets)',
};

const VALUE_FLAGS = { '--data-dir': 'dataDir', '--config': 'config', '--seat': 'seat', '--tools': 'tools' } as const;

export type OwnOptions = { [Key in (typeof VALUE_FLAGS)[keyof typeof VALUE_FLAGS]]?: string } & {
  json?: boolean;
  help?: boolean;
};

const takesValue = (flag: string): flag is keyof typeof VALUE_FLAGS => Object.hasOwn(VALUE_FLAGS, flag);

export const isOwnFlag = (flag: string) => takesValue(flag) || flag === '--json' || flag === '--help';

/** `--name=value` as its two parts. */
export function splitFlag(word: string): [flag: string, value?: string] {
  const at = word.indexOf('=');
  return at < 0 ? [word] : [word.slice(0, at), word.slice(at + 1)];
}

export function needsValue(flag: string): never {
  throw new WheelhouseError('invalid_argument', `${flag} needs a value.`, { next: `Write ${flag} VALUE.` });
}

export function takeOwnFlags(words: string[]): { options: OwnOptions; rest: string[] } {
  const options: OwnOptions = {};
  const rest: string[] = [];
  const queue = [...words];
  for (let word = queue.shift(); word !== undefined; word = queue.shift()) {
    const [flag, value] = splitFlag(word);
    if (word === '--') rest.push(word, ...queue.splice(0));
    else if (word === '--json') options.json = true;
    else if (word === '--help' || word === '-h') options.help = true;
    else if (takesValue(flag)) options[VALUE_FLAGS[flag]] = value ?? queue.shift() ?? needsValue(flag);
    else rest.push(word);
  }
  return { options, rest };
}
