import type { Key, ReactNode } from 'react';
import { classes } from './classes.ts';

export interface Column<Row> {
  title: string;
  cell(row: Row): ReactNode;
  /** A `number` lines up on the right. `actions` and `menu` have no visible title. */
  kind?: 'number' | 'actions' | 'menu';
}

interface TableProps<Row> {
  label: string;
  rows: Row[];
  keyOf(row: Row): Key;
  columns: Column<Row>[];
}

const TITLED = 'max-md:before:text-muted max-md:before:content-[attr(data-title)]';

const CELLS = {
  first: 'max-md:w-full',
  text: `${TITLED} max-md:relative max-md:w-full max-md:pl-24 max-md:before:absolute max-md:before:left-0`,
  number: `${TITLED} whitespace-nowrap tabular-nums max-md:before:mr-1.5 md:text-right`,
  actions: 'max-md:mt-1 max-md:w-full md:w-px md:py-1',
  menu: 'max-md:absolute max-md:top-0.5 max-md:right-1 md:w-px md:py-1',
};

/** On a phone each row becomes a small card: the first cell is its heading, and the others get their titles. */
export function Table<Row>({ label, rows, keyOf, columns }: TableProps<Row>) {
  return (
    <div className="card">
      <table aria-label={label} className="w-full max-md:block">
        <thead className="max-md:sr-only">
          <tr className="border-b">
            {columns.map(({ title, kind }) => (
              <th
                key={title}
                scope="col"
                className={classes(
                  'whitespace-nowrap px-3 py-2 font-semibold text-muted text-xs',
                  kind ? 'text-right' : 'text-left',
                )}
              >
                <span className={classes(kind && kind !== 'number' && 'sr-only')}>{title}</span>
              </th>
            ))}
          </tr>
        </thead>
        <tbody className="divide-y max-md:block">
          {rows.map((row) => (
            <tr
              key={keyOf(row)}
              className="max-md:relative max-md:flex max-md:flex-wrap max-md:gap-x-4 max-md:gap-y-1 max-md:p-3"
            >
              {columns.map(({ title, cell, kind }, index) => (
                <td
                  key={title}
                  data-title={title}
                  className={classes(
                    'max-md:empty:hidden md:px-3 md:py-2',
                    CELLS[kind ?? (index > 0 ? 'text' : 'first')],
                  )}
                >
                  {kind === 'actions' ? (
                    <div className="flex gap-1.5 empty:hidden md:justify-end">{cell(row)}</div>
                  ) : (
                    cell(row)
                  )}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
