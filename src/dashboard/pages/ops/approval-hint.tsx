import { useWaitingRequests } from '../requests/waiting.ts';

/** Shown while a call of `tool` waits on policy. It opens another tab, so that the call keeps waiting in this one. */
export function ApprovalHint({ tool }: { tool: string }) {
  const waiting = useWaitingRequests().data?.find((request) => request.tool === tool);
  if (!waiting) return null;
  return (
    <p role="status" className="rounded bg-brass-wash p-3 text-brass-ink">
      This needs an approval.{' '}
      <a className="link" href={`/requests/${waiting.id}`} target="_blank" rel="noreferrer">
        Open the request
      </a>
    </p>
  );
}
