import type { Command } from 'commander';
import type { Check } from '../runtimes/runtime.ts';
import { addCommand, type CommonOptions, print } from './command.ts';

const NAME_WIDTH = 20;

function linesOf({ name, ok, detail, fix }: Check): string[] {
  const start = `${ok ? 'ok  ' : 'FAIL'}  ${name.padEnd(NAME_WIDTH)}`;
  const lines = [...detail.split('\n'), ...(fix ? `Fix: ${fix}`.split('\n') : [])];
  return lines.map((line, index) => (index === 0 ? start : ' '.repeat(start.length)) + line);
}

export function addDoctor(program: Command): void {
  addCommand(program, {
    usage: 'doctor',
    description: 'check that this machine can run browsers, and say how to mend what cannot',
    example: 'doctor',
    json: true,
  }).action(async (options: CommonOptions) => {
    const { runChecks } = await import('./doctor-checks.ts');
    // A sandbox outlives whatever started it, so an interrupted trial must still be cleared up.
    const interrupted = new AbortController();
    for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => interrupted.abort());

    const checks: Check[] = [];
    process.exitCode = 1;
    for await (const check of runChecks(options, interrupted.signal)) {
      if (interrupted.signal.aborted) return;
      checks.push(check);
      if (!options.json) print(options, check, linesOf(check));
    }
    const failed = checks.filter(({ ok }) => !ok).length;
    print(options, { ok: failed === 0, checks }, [
      '',
      failed ? `${failed} of ${checks.length} checks failed.` : 'All is well.',
    ]);
    if (failed === 0) process.exitCode = 0;
  });
}
