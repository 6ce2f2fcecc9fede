import { z } from 'zod';
import { newId } from '../../../base/ids.ts';
import { within } from '../../../base/waiting.ts';
import { cdpFilesWanted, giveCdpFiles, MAX_CDP_FILES } from '../../../protocol/commands/cdp-clients.ts';
import { toFileName } from '../../../protocol/file-name.ts';
import { createAllowance } from '../../allowance.ts';
import { handle, type WorkerHost } from '../../call.ts';
import { uploadPath } from '../../files/staging.ts';
import { CdpError } from './messages.ts';

const UPLOADS_PER_MINUTE = 120;
const HUB_WAIT_MS = 120_000;

const pathsSchema = z.array(z.string()).max(MAX_CDP_FILES);

/** No path that a client names is opened. Its last part names one of the browser's stored files, which the hub stages. */
export function createUploads(host: WorkerHost) {
  const waiting = new Map<string, (answer: z.output<typeof giveCdpFiles.params>) => void>();
  const takeAllowance = createAllowance(UPLOADS_PER_MINUTE);

  return {
    handler: handle(giveCdpFiles, async (answer) => {
      waiting.get(answer.wantId)?.(answer);
      return {};
    }),

    async stagedPaths(actor: string, given: unknown): Promise<string[]> {
      const names = pathsSchema.safeParse(given).data?.map((path) => toFileName(path) ?? '');
      if (!names) throw new CdpError(`\`files\` must be a list of at most ${MAX_CDP_FILES} paths.`, -32_602);
      if (names.length === 0) return [];
      if (takeAllowance() !== 'allowed') throw new CdpError(`A browser takes ${UPLOADS_PER_MINUTE} uploads a minute.`);
      const wantId = newId('want');
      const answered = new Promise<z.output<typeof giveCdpFiles.params>>((resolve) => waiting.set(wantId, resolve));
      host.emit(cdpFilesWanted, { actor, wantId, names });
      const late = () => new CdpError('The files did not arrive from the hub. Try again.');
      const { uploads, failure } = await within(answered, HUB_WAIT_MS, late).finally(() => waiting.delete(wantId));
      if (failure) throw new CdpError(failure);
      return uploads.map((upload) => uploadPath(host.spec, upload));
    },
  };
}
