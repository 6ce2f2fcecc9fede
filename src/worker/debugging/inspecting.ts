import type { ActionContext } from '../actions/action-context.ts';

/** Runs work that may keep the page silent for long. Ask the page something first, so that one which hangs is noticed. */
export function whileInspecting<T>({ tab, ask }: ActionContext, work: Promise<T>): Promise<T> {
  tab.inspecting = true;
  return ask(work).finally(() => {
    tab.inspecting = false;
  });
}
