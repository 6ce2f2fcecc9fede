import { elementKey } from './documents.ts';
import type { Line } from './lines.ts';

/** The values that a seat has just put into fields, by the fields' keys. */
export type Filled = Map<string, string>;

const MASKED = /^•+$/;

const apartFromValue = ({ node: { name, states = [], options } }: Line) =>
  JSON.stringify([name, states.filter((state) => state !== 'checked'), options]);

/** Whether a line's only news is that its field holds just what the seat put there. */
export function isEcho(line: Line, earlier: Line | undefined, filled: Filled): boolean {
  const { value, states = [], children } = line.node;
  const given = filled.get(elementKey(line.node));
  if (!earlier || given === undefined || children || apartFromValue(line) !== apartFromValue(earlier)) return false;
  if (value === undefined) return given === '' || given === String(states.includes('checked'));
  return value === given || MASKED.test(value);
}
