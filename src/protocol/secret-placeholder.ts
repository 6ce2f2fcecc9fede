export const PLACEHOLDER = /\{\{(secret|totp):([^{}]{1,200})\}\}/g;

/** The stored secrets that any text in `value` names, as `{{secret:NAME}}` or `{{totp:NAME}}`. */
export function secretsNamedIn(value: unknown): { form: string; name: string }[] {
  if (typeof value === 'object' && value !== null) return Object.values(value).flatMap(secretsNamedIn);
  if (typeof value !== 'string') return [];
  return Array.from(value.matchAll(PLACEHOLDER), ([, form = '', name = '']) => ({ form, name: name.trim() }));
}
