import { WheelhouseError } from '../../base/errors.ts';
import { shorten } from '../../base/text.ts';
import type { ServiceSettings } from '../../config/sections/ops.ts';
import type { ProgramResult, RunProgram } from '../run-program.ts';
import { type ServiceManager, systemdRefusal, toUnit, UNIT_PROPERTIES } from './service-manager.ts';

const firstLine = ({ stderr, exitCode }: ProgramResult) =>
  shorten(stderr.trim().split('\n')[0] || `exit code ${exitCode}`, 300);

function unreachable(result: ProgramResult): WheelhouseError {
  return new WheelhouseError('unavailable', `systemd did not answer, by D-Bus or by systemctl: ${firstLine(result)}`, {
    next: 'Check that this machine runs systemd, and tools.service.manager.',
  });
}

function parseProperties(block: string): Record<string, string> {
  return Object.fromEntries(Array.from(block.matchAll(/^(\w+)=(.*)$/gm), ([, name, value]) => [name, value]));
}

export function createSystemctlManager(manager: ServiceSettings['manager'], run: RunProgram): ServiceManager {
  async function systemctl(command: string[], operands: string[], signal: AbortSignal): Promise<ProgramResult> {
    const args = [`--${manager}`, '--no-pager', '--no-ask-password', ...command, '--', ...operands];
    const result = await run('systemctl', args, signal);
    if (/Failed to connect to|not been booted with systemd/.test(result.stderr)) throw unreachable(result);
    return result;
  }

  return {
    async names(patterns, signal) {
      const lists = ['list-units', 'list-unit-files'].map(async (list) => {
        const result = await systemctl([list, '--all', '--plain', '--full', '--no-legend'], patterns, signal);
        // list-unit-files exits 1, silently, when nothing matches.
        if (result.exitCode !== 0 && result.stderr) throw unreachable(result);
        return result.stdout.match(/(?<=^[\s*●]*)\w\S*\.[a-z]+(?=\s)/gm) ?? [];
      });
      return (await Promise.all(lists)).flat();
    },

    async show(units, signal) {
      // With no unit, systemctl would describe the manager itself.
      if (units.length === 0) return [];
      const result = await systemctl(['show', `--property=${UNIT_PROPERTIES.join(',')}`], units, signal);
      if (result.exitCode !== 0) throw unreachable(result);
      const blocks = result.stdout.trim().split('\n\n');
      return units.map((_, index) => toUnit(parseProperties(blocks[index] ?? '')));
    },

    async runJob(unit, action, signal) {
      const result = await systemctl([action], [unit], signal);
      if (result.exitCode === 0) return true;
      // These are how systemctl reports a job that ran; anything else was refused before it was queued.
      if (/^(Job for|A dependency job for|Assertion failed on job)/m.test(result.stderr)) return false;
      throw systemdRefusal(firstLine(result), unit);
    },

    async setEnabled(unit, enabled, signal) {
      const result = await systemctl([enabled ? 'enable' : 'disable'], [unit], signal);
      if (result.exitCode !== 0) throw systemdRefusal(firstLine(result), unit);
    },
  };
}
