import { counted } from '../../base/counted.ts';
import { shorten } from '../../base/text.ts';
import { estimateTokens } from '../../base/tokens.ts';
import { closeFence, linesAndFences } from '../../base/untrusted.ts';
import type { ToolResult } from '../tool.ts';

const MAX_TOKENS = 200;
const MAX_CHARACTERS = 240;
const OPEN_DIALOG = /^The page shows .* browser_handle_dialog\.$/;

function partsOf(result: ToolResult): string[] {
  if (!('json' in result)) return linesAndFences(result.text).filter((part) => part !== result.data?.message);
  const { status, notices = [] } = result.json;
  const failure = Number(status) >= 400 ? [`The site answered with HTTP status ${status}.`] : [];
  return [...failure, ...[notices].flat().map(String).flatMap(linesAndFences)];
}

/** What measured steps reported besides their success, such as a download, as far as it is still true and there is room. */
export function newsOf(results: ToolResult[]): string[] {
  const parts = results.flatMap((result) =>
    partsOf(result).filter(
      (part) => !/^(Page|Still pending): /.test(part) && (result === results.at(-1) || !OPEN_DIALOG.test(part)),
    ),
  );
  const news = [...new Set(parts)].map((part) => closeFence(shorten(part, MAX_CHARACTERS)));
  // The last step's news says how things stand now.
  const first = news.findIndex((_, index) => estimateTokens(news.slice(index).join('\n')) <= MAX_TOKENS);
  const left = first < 0 ? news.length : first;
  return left > 0 ? [`Left out: ${counted(left, 'line')} of the steps' replies.`, ...news.slice(left)] : news;
}
