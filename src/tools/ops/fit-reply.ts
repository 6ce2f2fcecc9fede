import type { ToolContext } from '../tool.ts';

/** Room for the keys around the list. */
const MARGIN = 500;

/** As many of the first items as one reply holds, so that the reply is never cut in the middle of its JSON. */
export function fitReply<Item>(items: Item[], context: ToolContext): Item[] {
  let room = context.limits.reply_characters - MARGIN;
  const over = items.findIndex((item) => {
    room -= JSON.stringify(item).length + 1;
    return room < 0;
  });
  return over === -1 ? items : items.slice(0, Math.max(1, over));
}
