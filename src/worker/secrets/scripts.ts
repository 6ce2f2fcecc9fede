import type { ActionContext } from '../actions/action-context.ts';
import type { Target } from '../view/page-view.ts';

/**
 * Call it before any script of an agent runs, one that only reads included. It throws if the script could read a
 * secret. Call the function that it returns before the script runs with side effects allowed.
 */
export async function admitScript({ session, view, ask }: ActionContext, target?: Target): Promise<() => void> {
  const document = target?.element.document ?? (await ask(view.document()));
  return session.views.separation.admitScript(document);
}
