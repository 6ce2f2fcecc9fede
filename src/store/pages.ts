import { type SelectQueryBuilder, sql } from 'kysely';
import { WheelhouseError } from '../base/errors.ts';
import { type Page, type PageQuery, toPage } from '../protocol/api/endpoint.ts';

function unknownCursor(): WheelhouseError {
  return new WheelhouseError('invalid_argument', 'That cursor is not one that this list gave out.', {
    next: 'Pass the `next_cursor` of the previous page.',
  });
}

/** For a list whose rows are numbered, and whose cursor is the last number that it gave. */
export function numberInCursor(cursor: string | undefined): number | undefined {
  if (!cursor) return undefined;
  if (!/^\d{1,15}$/.test(cursor)) throw unknownCursor();
  return Number(cursor);
}

/** One page of a query, ordered by when the rows of `table` were made. */
export async function newestFirst<
  Tables,
  From extends keyof Tables,
  Row,
  Item extends { id: string; created_at: number },
>(
  query: SelectQueryBuilder<Tables, From, Row>,
  table: From & string,
  { limit, cursor }: PageQuery,
  toItem: (row: Row) => Item,
): Promise<Page<Item>> {
  const [createdAt, id] = [sql.ref(`${table}.created_at`), sql.ref(`${table}.id`)];
  let page = query
    .orderBy(createdAt, 'desc')
    .orderBy(id, 'desc')
    .limit(limit + 1);
  if (cursor) {
    const [, lastAt, lastId] = /^(\d{1,15}):(\w+)$/.exec(cursor) ?? [];
    if (!lastId) throw unknownCursor();
    page = page.where(sql<boolean>`(${createdAt}, ${id}) < (${Number(lastAt)}, ${lastId})`);
  }
  const rows = (await page.execute()) as Row[];
  return toPage(rows.map(toItem), limit, (item) => `${item.created_at}:${item.id}`);
}
