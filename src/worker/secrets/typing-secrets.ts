import { PLACEHOLDER } from '../../protocol/secret-placeholder.ts';
import type { ActionContext } from '../actions/action-context.ts';
import { ask } from '../view/documents.ts';
import type { Target } from '../view/page-view.ts';

/**
 * Replaces `{{secret:NAME}}` and `{{totp:NAME}}` with their values, or throws if the field may not have them.
 * Call it for all text that an agent types, before the first key.
 */
export async function fillInSecrets(
  context: ActionContext,
  target: Target,
  written: string,
): Promise<{ text: string; hasSecret: boolean }> {
  const placeholders = [...written.matchAll(PLACEHOLDER)];
  const { call, session, tab } = context;
  const { document } = target.element;
  if (placeholders.length === 0) {
    // An earlier secret may not have been typed to its end.
    if (document.holdsSecret) await context.ask(ask(document, 'expectStoredSecret', 0));
    return { text: written, hasSecret: false };
  }
  const { separation } = session.views;
  separation.requireUnexposed(tab.page, 'store');
  const origin = URL.parse(target.url)?.origin ?? 'null';
  const field = (await context.ask(target.call('takesPassword'))) ? 'password' : 'other';
  const values = new Map<string, string>();
  for (const [whole, form, name = ''] of placeholders) {
    if (values.has(whole)) continue;
    const value = await call.secret({ form: form as 'secret' | 'totp', name: name.trim(), origin, field });
    session.host.masker.secrets.add({ value, kind: 'stored', site: document.site });
    values.set(whole, value);
  }
  // Raw CDP and routes skip the tab's queue, so one may have arrived while the hub answered.
  separation.requireUnexposed(tab.page, 'store');
  document.holdsSecret = true;
  const text = written.replace(PLACEHOLDER, (whole) => values.get(whole) ?? whole);
  await context.ask(Promise.all([target.call('markStored'), ask(document, 'expectStoredSecret', text.length)]));
  return { text, hasSecret: true };
}

/** Masks what a secret field holds, or is about to, wherever the field's site repeats it. */
export function rememberFieldValue({ session }: ActionContext, target: Target, value: string): void {
  const { site, holdsSecret } = target.element.document;
  // Typing over a person's text makes a plain field plain again, which only the walker can tell.
  if (!holdsSecret) session.host.masker.secrets.add({ value, kind: 'field', site });
}
