import { PLACEHOLDER } from '../../protocol/secret-placeholder.ts';
import type { ActionContext } from '../actions/action-context.ts';
import type { Target } from '../view/page-view.ts';

/**
 * Replaces `{{secret:NAME}}` and `{{totp:NAME}}` with their values, or throws if the field may not have them.
 * Call it for all text that an agent types, before the first key.
 */
export async function fillInSecrets(
  { call }: ActionContext,
  target: Target,
  written: string,
): Promise<{ text: string; hasSecret: boolean }> {
  const origin = URL.canParse(target.url) ? new URL(target.url).origin : 'null';
  const secrets = new Map<string, string>();
  for (const [whole, form, name = ''] of written.matchAll(PLACEHOLDER)) {
    if (!secrets.has(whole)) secrets.set(whole, await call.secret(form as 'secret' | 'totp', name.trim(), origin));
  }
  return { text: written.replace(PLACEHOLDER, (whole) => secrets.get(whole) ?? whole), hasSecret: secrets.size > 0 };
}

/** Masks what a secret field holds, or is about to, wherever the field's site repeats it. */
export function rememberFieldValue({ session }: ActionContext, _target: Target, value: string): void {
  session.host.masker.remember(value);
}
