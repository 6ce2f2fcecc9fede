/**
 * For a client that takes only JSON, which the SDK would refuse: the answers on a finished stream, as one body.
 * Nothing else on such a stream is lost, since the hub sends no notifications.
 */
export async function asWholeReply(response: Response, isBatch: boolean): Promise<Response> {
  if (!response.headers.get('content-type')?.startsWith('text/event-stream')) return response;
  const lines = (await response.text()).split('\n').filter((line) => line.startsWith('data: {'));
  const answers = lines.map((line): unknown => JSON.parse(line.slice('data: '.length)));
  return Response.json(isBatch ? answers : (answers.at(-1) ?? null), { status: response.status });
}
