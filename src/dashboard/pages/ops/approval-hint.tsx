import { Button } from '../../ui/button.tsx';
import { Notice } from '../../ui/notice.tsx';
import type { ToolChange } from './tool-calls.ts';

/** Shown while a rule holds the call. The link opens another tab, so that this one can show the result. */
export function ApprovalHint({ change, offersCancel }: { change: ToolChange; offersCancel?: boolean }) {
  if (!change.heldBy) return null;
  return (
    <Notice
      tone="warn"
      title="This needs an approval."
      action={offersCancel && <Button onClick={change.cancel}>Cancel</Button>}
    >
      It runs as soon as it is approved, unless you cancel it.{' '}
      <a className="link" href={`/requests/${change.heldBy}`} target="_blank" rel="noreferrer">
        Open the request
      </a>
    </Notice>
  );
}
