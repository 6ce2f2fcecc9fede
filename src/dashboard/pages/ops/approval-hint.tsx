import { hasCode } from '../../api/client.ts';
import { useMe } from '../../shell/signed-in.tsx';
import { useWaitingRequests } from '../requests/waiting.ts';

/** Shown while a call waits on policy. The link opens another tab, so that the call keeps waiting in this one. */
export function ApprovalHint({ tool, call }: { tool: string; call: { isPending: boolean; error: Error | null } }) {
  const { name } = useMe();
  const waiting = useWaitingRequests().data?.find((request) => request.tool === tool && request.account_name === name);
  if (!waiting || !(call.isPending || hasCode(call.error, 'approval_pending'))) return null;
  return (
    <p role="status" className="rounded bg-brass-wash p-3 text-brass-ink">
      This needs an approval.{' '}
      <a className="link" href={`/requests/${waiting.id}`} target="_blank" rel="noreferrer">
        Open the request
      </a>
    </p>
  );
}
