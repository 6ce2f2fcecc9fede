import { unmask } from '../ui/format.ts';

/** Arguments or details as text, one for each name. */
export function asFacts(values: Record<string, unknown>): Record<string, string> {
  return Object.fromEntries(
    Object.entries(values)
      .filter(([, value]) => value !== null)
      .map(([name, value]) => [name, unmask(typeof value === 'string' ? value : JSON.stringify(value))]),
  );
}
