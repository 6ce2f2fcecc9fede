import type { Caller } from '../../accounts/caller.ts';
import type { Journal } from '../../journal/journal.ts';
import { callDetailsSchema } from '../../protocol/call-details.ts';
import type { Registry } from '../registry.ts';

/** If the agent did anything else since, a repeat of an approved call is a new call and needs a new approval. */
export async function hasDoneOtherWork(
  caller: Caller,
  requestId: string,
  since: number,
  journal: Journal,
  registry: Registry,
): Promise<boolean> {
  const filter = { kind: 'call', outcome: 'ok', account_name: caller.account.name, since } as const;
  return (await journal.list(filter, { limit: 500 })).items.some(({ credential_id, action, details }) => {
    if (credential_id !== caller.credential.id || registry.find(action)?.policy.passive) return false;
    const { effect, request_id } = callDetailsSchema.parse(details);
    return effect !== 'read' && request_id !== requestId;
  });
}
