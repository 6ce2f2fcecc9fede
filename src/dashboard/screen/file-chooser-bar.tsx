import { answerFileChooser } from '../../protocol/api/screens.ts';
import { call } from '../api/client.ts';
import { useChange } from '../api/queries.ts';
import { Button } from '../ui/button.tsx';
import { PickFiles, uploadFiles } from '../ui/pick-files.tsx';

/** Appears when the page asks the person who drives for a file. */
export function FileChooserBar({ browserId, multiple }: { browserId: string; multiple: boolean }) {
  const answer = useChange(async (files: File[]) => {
    const body = { file_ids: await uploadFiles(browserId, files), names: files.map(({ name }) => name) };
    return call(answerFileChooser, { params: { type: browserId }, body });
  });
  return (
    <div className="flex flex-wrap items-center gap-2 border-t bg-brass-wash px-3 py-2">
      <p role="status" className="mr-auto font-semibold">
        The page asks for {multiple ? 'files' : 'a file'}
      </p>
      <Button onClick={() => answer.mutate([])}>Cancel</Button>
      <PickFiles look="brass" multiple={multiple} busy={answer.isPending} onPick={answer.mutate}>
        Choose from this device
      </PickFiles>
    </div>
  );
}
