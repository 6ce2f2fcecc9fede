import type { Excerpt } from '../../protocol/commands/logs.ts';
import type { WorkerHost } from '../call.ts';
import { stage } from '../files/staging.ts';

/** Addresses and JSON take about three characters a token. */
export const characterBudget = (host: WorkerHost) => host.spec.limits.snapshotTokens * 3;

/** The newest lines that fit a reply, or with `toFile` all of them, staged. The lines are masked already. */
export async function excerptOf(host: WorkerHost, summary: string, lines: string[], toFile: boolean): Promise<Excerpt> {
  if (toFile) return { summary, text: '', staged: await stage(host.spec, lines.map((line) => `${line}\n`).join('')) };
  let room = characterBudget(host);
  const lastLeftOut = lines.findLastIndex((line) => {
    room -= line.length + 1;
    return room < 0;
  });
  const cut = lastLeftOut < 0 ? '' : ` The oldest ${lastLeftOut + 1} are left out here; \`filename\` saves all.`;
  return { summary: summary + cut, text: lines.slice(lastLeftOut + 1).join('\n') };
}

export function droppedNote(dropped: number): string {
  return dropped > 0 ? ` ${dropped} earlier ones are no longer kept (limits.log_entries).` : '';
}

export const hiddenNote = (hidden: number) => (hidden > 0 ? ` A rule hides ${hidden} from other sites.` : '');
