import { WheelhouseError } from '../../base/errors.ts';
import { newId } from '../../base/ids.ts';
import { pause } from '../../base/waiting.ts';
import type { ConsoleSettings } from '../../config/sections/ops.ts';
import { createDockerExec } from './docker-exec.ts';
import type { Runner } from './runner.ts';

/**
 * The engine cannot kill an exec, and the pid that it reports belongs to its own host. So each command carries a mark
 * in its environment, which its children inherit, and this fixed script kills whatever has the mark given as $1.
 */
const KILL_MARKED = `for pass in 1 2; do for process in /proc/[0-9]*; do
  case "$(cat "$process/environ" 2>/dev/null)" in *"$1"*) kill -9 "\${process#/proc/}";; esac
done; done`;

/** Kills the command if stdin closes before a line arrives, which means that the ops agent has died. */
const WATCHDOG = `read -r _ && exit; ${KILL_MARKED}`;

const KILL_TIMEOUT_MS = 10_000;

export function createDockerRunner(settings: ConsoleSettings): Runner {
  const { container_name: container = '', container_user: User } = settings;
  const exec = createDockerExec(settings.docker_host, container);

  async function kill(id: string, mark: string): Promise<void> {
    const signal = AbortSignal.timeout(KILL_TIMEOUT_MS);
    try {
      // More than once, because a command that is cancelled at once may not have started yet.
      for (let round = 0; round < 5; round++) {
        const killer = await exec.create({ Cmd: ['sh', '-c', KILL_MARKED, 'sh', mark], User }, signal);
        await exec.start(killer, () => {}, signal);
        await pause(50 * round, signal);
        if ((await exec.exitCode(id, signal)) !== undefined) return;
      }
    } catch {
      // Whatever failed, the command's fate is unknown.
    }
    throw new WheelhouseError('outcome_unknown', `The command was cut off, and may still run in ${container}.`, {
      next: 'Look with `docker top`. Killing a command needs sh and cat in the container.',
      details: { container_name: container },
    });
  }

  /** Undefined where the container has no shell; the command is still worth running there. */
  async function startWatchdog(mark: string, signal: AbortSignal) {
    try {
      const id = await exec.create({ Cmd: ['sh', '-c', WATCHDOG, 'sh', mark], User, AttachStdin: true }, signal);
      return await exec.startWithInput(id, signal);
    } catch {
      return undefined;
    }
  }

  return async (argv, onOutput, signal) => {
    const mark = `WHEELHOUSE_RUN=${newId('run')}`;
    const Env = [...Object.entries(settings.environment).map(([name, value]) => `${name}=${value}`), mark];
    const id = await exec
      .create({ Cmd: argv, Env, User, WorkingDir: settings.working_directory }, signal)
      .catch((error) => {
        throw signal.aborted ? signal.reason : error;
      });
    const watchdog = startWatchdog(mark, AbortSignal.timeout(KILL_TIMEOUT_MS));
    try {
      await exec.start(id, onOutput, signal);
      return await exec.waitForExit(id, signal);
    } catch (error) {
      await kill(id, mark);
      throw signal.aborted ? signal.reason : error;
    } finally {
      void watchdog.then((input) => input?.end('\n'));
    }
  };
}
