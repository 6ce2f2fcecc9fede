import Papa from 'papaparse';
import { expect, test } from 'vitest';
import { fc } from '../../test/harness/seeded.ts';
import { MAX_ROWS } from '../protocol/routine.ts';
import { readRows } from './rows-file.ts';

const COLUMNS = { needed: ['subject', 'due_date'], shared: ['project'] };
const read = (text, name = 'rows.csv', columns = COLUMNS) => readRows(name, text, columns).map(({ values }) => values);

const ROWS = [
  { subject: 'Jam, again', due_date: '01/02/2026' },
  { subject: 'No toner', due_date: '1.10' },
];

test.for(
  Object.entries({
    commas: 'subject,due_date\n"Jam, again",01/02/2026\nNo toner,1.10\n',
    'semicolons, and other spellings of the titles': 'SUBJECT;Due Date\nJam, again;01/02/2026\nNo toner;1.10',
    'tabs, another order and a further column':
      'dueDate\tnote\tsubject\n01/02/2026\ta;b\tJam, again\n1.10\t\tNo toner\n',
    'a title, and empty rows': 'Tickets, March\n;\nsubject;due_date\nJam, again;01/02/2026\n;\n\nNo toner;1.10\n;\n',
    "Excel's separator line": 'sep=;\nsubject;due_date\nJam, again;01/02/2026\nNo toner;1.10\n',
    'spaces after the commas': 'due_date, subject\n01/02/2026, "Jam, again"\n1.10, No toner\n',
    'two files in one': 'subject,due_date\n"Jam, again",01/02/2026\nsubject,due_date\nNo toner,1.10\n',
  }),
)('reads CSV with %s', ([, text]) => expect(read(text)).toEqual(ROWS));

test.for([
  ['an array', '[{"subject": "Jam, again", "due_date": "01/02/2026"}, {"Subject": "No toner", "dueDate": 1.10},]'],
  ['a wrapped array', `{"count": 2, "rows": ${JSON.stringify(ROWS)}}`],
  ['a record a line', ROWS.map((row) => JSON.stringify(row)).join('\n')],
])('reads JSON as %s', ([, text]) => expect(read(text, 'rows.json')).toEqual(ROWS));

test('a single column is not split at a semicolon', () => {
  expect(read('subject\nJam; again\n', 'a.csv', { needed: ['subject'], shared: [] })).toEqual([
    { subject: 'Jam; again' },
  ]);
});

test.for(
  [
    ['a.csv', 'subjct,due_date\na,b', 'nothing named subject. It has "subjct", "due_date"'],
    ['a.csv', 'subject,Subject,due_date\na,b,c', 'subject twice'],
    ['a.csv', 'subject,due_date,project\na,b,c', 'project is both in the file and in `params`'],
    ['a.csv', 'subject,due_date\nJam, again,b', 'row 2 of the file has more cells'],
    ['a.csv', 'subject,due_date\na,b\nc', "row 3 of the file has 1 of the header's 2 cells"],
    ['a.csv', 'subject,due_date\n"a,b\nc,d', 'row 2 of the file has a quote that is not closed'],
    ['a.csv', 'subject,due_date\n', 'no rows'],
    ['a.csv', 'subject,due_date\na,1\nTotal,1', 'row 3 of the file seems to be a total'],
    ['a.csv', 'subject,due_date\n,days\na,1', 'row 2 of the file seems to give units'],
    ['a.csv', `subject,due_date\n${'a,b\n'.repeat(MAX_ROWS + 1)}`, 'at most 10000 rows'],
    ['a.json', '[{"subject": "a", "due_date": "b"}, {"subject": "a"}]', 'record 2 has nothing named due_date'],
    ['a.json', '[{"subject": ["a"], "due_date": "b"}]', 'must be text'],
    ['a.json', '[\n{"subject": }]', 'not valid JSON at line 2'],
    ['a.json', '['.repeat(100_000), 'nested too deeply'],
  ].map(([name, text, message]) => [message, name, text]),
)('a bad file is refused: %s', ([message, name, text]) => expect(() => read(text, name)).toThrow(message));

test('any CSV that a spreadsheet writes is read back unchanged, with any delimiter', () => {
  const cell = fc.string({ unit: fc.constantFrom(...'a1 ,;|\t"\né'), minLength: 1 }).map((text) => `x${text}y`);
  const rows = fc.array(fc.record({ subject: cell, due_date: cell }, { noNullPrototype: true }), { minLength: 1 });
  fc.assert(
    fc.property(rows, fc.constantFrom(',', ';', '\t', '|'), (written, delimiter) => {
      expect(read(Papa.unparse(written, { delimiter, newline: '\n' }))).toEqual(written);
    }),
  );
});
