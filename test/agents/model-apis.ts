// The little of each model API that a tool-calling turn needs. `read` takes a request apart; `answer` gives the events
// of a streamed reply that is either `{ tool, args }` or `{ text }`.

const named = (events) => events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join('');
const partsOf = (content) => (typeof content === 'string' ? [{ text: content }] : (content ?? []));
const textOf = (parts) => parts.map(({ text = '' }) => text).join('\n');

const anthropic = {
  path: /^\/v1\/messages(\?|$)/,
  read: ({ tools = [], messages }) => ({
    tools: tools.map(({ name, input_schema }) => ({ name, schema: input_schema })),
    results: messages
      .flatMap(({ content }) => partsOf(content))
      .filter(({ type }) => type === 'tool_result')
      .map(({ content }) => partsOf(content))
      .map((parts) => ({ text: textOf(parts), hasImage: parts.some(({ type }) => type === 'image') })),
  }),
  answer({ tool, args, text }, id) {
    const usage = { input_tokens: 1, output_tokens: 1 };
    const [block, delta] = tool
      ? [
          { type: 'tool_use', id: `toolu_${id}`, name: tool.name, input: {} },
          { type: 'input_json_delta', partial_json: JSON.stringify(args) },
        ]
      : [
          { type: 'text', text: '' },
          { type: 'text_delta', text },
        ];
    const message = { id: `msg_${id}`, type: 'message', role: 'assistant', model: 'scripted', content: [], usage };
    return named([
      { type: 'message_start', message },
      { type: 'content_block_start', index: 0, content_block: block },
      { type: 'content_block_delta', index: 0, delta },
      { type: 'content_block_stop', index: 0 },
      { type: 'message_delta', delta: { stop_reason: tool ? 'tool_use' : 'end_turn' }, usage },
      { type: 'message_stop' },
    ]);
  },
};

const openai = {
  path: /^\/v1\/responses$/,
  read: ({ tools = [], input }) => ({
    tools: tools
      .flatMap((tool) => tool.tools?.map((inner) => ({ ...inner, namespace: tool.name })) ?? tool)
      .map(({ name = '', namespace, parameters }) => ({ name, namespace, schema: parameters })),
    results: input
      .filter(({ type }) => type === 'function_call_output')
      .map(({ output }) => partsOf(output))
      .map((parts) => ({ text: textOf(parts), hasImage: parts.some(({ type }) => type === 'input_image') })),
  }),
  answer({ tool, args, text }, id) {
    const { name, namespace } = tool ?? {};
    const item = tool
      ? { type: 'function_call', call_id: `call_${id}`, name, namespace, arguments: JSON.stringify(args) }
      : { type: 'message', role: 'assistant', content: [{ type: 'output_text', text }] };
    const response = { id: `resp_${id}`, usage: { input_tokens: 1, output_tokens: 1, total_tokens: 2 } };
    return named([
      { type: 'response.created', response },
      { type: 'response.output_item.done', item },
      { type: 'response.completed', response },
    ]);
  },
};

const google = {
  path: /:streamGenerateContent/,
  read: ({ tools = [], contents }) => ({
    tools: tools
      .flatMap(({ functionDeclarations = [] }) => functionDeclarations)
      .map(({ name, parametersJsonSchema }) => ({ name, schema: parametersJsonSchema })),
    results: contents
      .filter(({ parts }) => parts.some((part) => part.functionResponse))
      .map(({ parts }) => ({
        text: parts.flatMap((part) => Object.values(part.functionResponse?.response ?? {})).join('\n'),
        hasImage: JSON.stringify(parts).includes('"inlineData"'),
      })),
  }),
  answer({ tool, args, text }) {
    // As Gemini does, when its CLI has added this argument to the tool's schema.
    const added = tool?.schema.properties.wait_for_previous && { wait_for_previous: true };
    const part = tool ? { functionCall: { name: tool.name, args: { ...args, ...added } } } : { text };
    const candidates = [{ content: { role: 'model', parts: [part] }, finishReason: 'STOP' }];
    return `data: ${JSON.stringify({ candidates, usageMetadata: { promptTokenCount: 1, totalTokenCount: 2 } })}\n\n`;
  },
};

export const MODEL_APIS = [anthropic, openai, google];
