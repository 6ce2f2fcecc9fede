import { createToken, getToken, listTokens } from '../../protocol/api/tokens.ts';
import { call, hasCode } from '../api/client.ts';
import { useApi, useChange } from '../api/queries.ts';

const POLL_MS = 1000;

/** Requests and timelines call an agent by its token's name, so a second `Cursor` becomes `Cursor 2`. */
async function createWithFreeName(wanted: string) {
  const taken = new Set((await call(listTokens, { query: { limit: 500 } })).items.map(({ name }) => name));
  let name = wanted;
  for (let count = 2; taken.has(name); count++) name = `${wanted} ${count}`;
  return call(createToken, { body: { name } });
}

/** The token that the Connect guide fills in, for as long as it works, and whether its agent has called yet. */
export function useGuideToken() {
  const issue = useChange(createWithFreeName);
  const params = { id: issue.data?.id ?? '' };
  const { data: token, error } = useApi(getToken, { params }, { enabled: issue.isSuccess, every: POLL_MS });
  const ended = hasCode(error, 'not_found') || Boolean(token?.replaced_by);
  return { issue, ended, issued: ended ? undefined : issue.data, connected: !ended && Boolean(token?.last_used_at) };
}
