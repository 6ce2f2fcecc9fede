import { expect, test } from 'vitest';
import { describeLocator, forParameters, locatorIn, toTarget } from './locator.ts';

const cancel = {
  role: 'button',
  name: 'Cancel',
  testId: 'cancel-first',
  field: 'cancel[7]',
  row: ['Order 1042'],
  restOfRow: ['Ann Lee', '2'],
  after: '$35.00',
  repeated: true,
};

test('a locator can be given as a target, and other targets are unchanged', () => {
  expect(locatorIn(toTarget(cancel))).toEqual({ ...cancel, restOfRow: undefined });
  expect(locatorIn('text=Save')).toBeUndefined();
  expect(() => locatorIn('locator={"name":')).toThrow('is no locator');
  expect(describeLocator(cancel)).toBe('button "Cancel" in the row of "Order 1042"');
});

test("a parameter's value picks the row, and details of the recorded row are dropped", () => {
  const lasting = { role: 'button', name: 'Cancel', repeated: true };
  expect(forParameters(cancel, ['Ann Lee'])).toEqual({ ...lasting, row: ['Ann Lee'] });
  expect(forParameters(cancel, ['1042'])).toEqual({ ...lasting, row: ['Order 1042'] });
  expect(forParameters(cancel, ['Lee'])).toEqual({ ...lasting, row: ['Lee'], rowContains: true });
  expect(forParameters(cancel, ['2', '104'])).toEqual({ ...cancel, restOfRow: undefined });
});

test('a name that is a parameter must match exactly', () => {
  const link = { role: 'link', name: 'Printer jam', href: '/issues/42', row: ['Bug'] };
  expect(forParameters(link, ['Printer jam'])).toEqual({ role: 'link', name: 'Printer jam', exact: true });
});

test('an identifier that contains the recorded value is kept only if it can be derived for other values', () => {
  const field = { role: 'textbox', row: ['Kettle'], restOfRow: ['1042'], repeated: true };
  const kept = (identifiers, value) => Object.keys(forParameters({ ...field, ...identifiers }, [value]));
  expect(kept({ testId: 'quantity-kettle' }, 'Kettle')).not.toContain('testId');
  expect(kept({ field: 'quantity[1042]' }, '1042')).not.toContain('field');
  expect(kept({ testId: 'quantity-1042' }, '1042')).toContain('testId');
});
