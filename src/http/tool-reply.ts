import type { ToolReply } from '../protocol/api/tools.ts';
import type { ToolResult } from '../tools/tool.ts';

export function toolReplyOf(result: ToolResult): ToolReply {
  return {
    success: !result.failed,
    ...('text' in result
      ? { text: result.text, data: result.data ?? {} }
      : { text: JSON.stringify(result.json), data: result.json, result: result.json }),
    steps: result.steps,
    images: result.images?.map(({ mimeType, base64 }) => ({ mime_type: mimeType, base64 })),
  };
}
