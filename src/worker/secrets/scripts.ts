import type { Frame } from 'playwright-core';
import type { ActionContext } from '../actions/action-context.ts';

/** Call it just before any script of an agent runs in `frame`, one that only reads included. */
export async function admitScript({ session }: ActionContext, _frame: Frame): Promise<void> {
  session.views.rememberTypedSecrets();
}
