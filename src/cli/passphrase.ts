import { createInterface } from 'node:readline/promises';
import { Writable } from 'node:stream';
import { WheelhouseError } from '../base/errors.ts';
import { readSettingsText } from '../config/settings-text.ts';

const invalid = (message: string, next: string) => new WheelhouseError('invalid_argument', message, { next });

/** Asks at the terminal, and shows nothing of what is typed. */
async function ask(prompts: string[]): Promise<string[]> {
  if (!process.stdin.isTTY) {
    throw invalid('A passphrase is needed, and there is no terminal to ask at.', 'Give it with --passphrase-file.');
  }
  const output = new Writable({ write: (_chunk, _encoding, done) => done() });
  const terminal = createInterface({ input: process.stdin, output, terminal: true, historySize: 0 });
  const lines = terminal[Symbol.asyncIterator]();
  const answers: string[] = [];
  for (const prompt of prompts) {
    process.stderr.write(prompt);
    const line = await lines.next();
    process.stderr.write('\n');
    if (line.done) throw invalid('No passphrase was given.', 'Nothing was written.');
    answers.push(line.value);
  }
  terminal.close();
  return answers;
}

function firstLineOf(file: string): string {
  const text = readSettingsText(file);
  if (text === undefined) throw invalid(`There is no file ${file}.`, 'Check --passphrase-file.');
  return text.split(/\r?\n/)[0] ?? '';
}

/** From `file`, or else from the terminal. Never from an argument, which every user of the machine can read. */
export async function readPassphrase(file: string | undefined, { confirm }: { confirm: boolean }): Promise<string> {
  const [passphrase, again = passphrase] =
    file === undefined ? await ask(['Passphrase: ', ...(confirm ? ['Once more: '] : [])]) : [firstLineOf(file)];
  if (!passphrase?.trim())
    throw invalid('The passphrase is empty.', 'Type one, or put it on the first line of the file.');
  if (again !== passphrase) throw invalid('The two passphrases differ.', 'Nothing was written. Try again.');
  return passphrase;
}
