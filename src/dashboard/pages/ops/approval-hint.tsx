import type { ReactNode } from 'react';
import { Button } from '../../ui/button.tsx';
import { Loaded } from '../../ui/loaded.tsx';
import { Notice } from '../../ui/notice.tsx';
import type { useToolRead } from './tool-calls.ts';

/** Shown while a rule holds a call. The link opens another tab, so that this one can show the result. */
export function ApprovalHint({
  heldBy,
  onCancel,
}: {
  heldBy: string | undefined;
  onCancel?: (() => void) | undefined;
}) {
  if (!heldBy) return null;
  return (
    <Notice tone="warn" title="This needs an approval." action={onCancel && <Button onClick={onCancel}>Cancel</Button>}>
      It runs as soon as it is approved.{' '}
      <a className="link" href={`/requests/${heldBy}`} target="_blank" rel="noreferrer">
        Open the request
      </a>
    </Notice>
  );
}

/** `Loaded` for a read that a rule may hold. */
export function ToolResult<Data>({
  query,
  children,
}: {
  query: ReturnType<typeof useToolRead<Data>>;
  children: (data: Data) => ReactNode;
}) {
  return query.heldBy ? <ApprovalHint heldBy={query.heldBy} /> : <Loaded query={query}>{children}</Loaded>;
}
