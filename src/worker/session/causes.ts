import type { Intent } from '../../protocol/intent.ts';
import type { Tab } from './tab.ts';
import type { Tabs } from './tabs.ts';

/** The action that caused a navigation. */
export interface Cause {
  /** Absent for input from the screen. */
  intent?: Intent;
  approved: boolean;
}

/** These let an earlier action go on, such as a click that waits for its confirm dialog. They start nothing new. */
const FOLLOW_UPS = /^browser_(handle_dialog|hover|scroll|mouse_move_xy|mouse_wheel)$/;

interface TabCauses {
  /** How many calls are running on the tab. */
  calls: number;
  /** The step that a running call was last authorized for. */
  running?: Cause;
  latest?: Cause;
  /** What a page does later by itself, such as a delayed redirect, is attributed to the approved action. */
  approved?: Cause;
}

export type Causes = ReturnType<typeof createCauses>;

/** Knows for each tab which action a navigation that begins now comes from. */
export function createCauses(tabs: Tabs) {
  const states = new WeakMap<Tab, TabCauses>();

  function stateOf(tab: Tab): TabCauses {
    const state = states.get(tab) ?? { calls: 0 };
    states.set(tab, state);
    return state;
  }

  return {
    of(tab: Tab): Cause {
      // A popup and its opener can navigate each other.
      const related = tabs.list().filter((other) => other.id === tab.openerId || other.openerId === tab.id);
      const all = [tab, ...related].map(stateOf);
      const first = (kind: 'running' | 'approved' | 'latest') => all.find((state) => state[kind])?.[kind];
      return stateOf(tab).running ?? first('approved') ?? first('running') ?? first('latest') ?? { approved: false };
    },

    beginCall(tab: Tab) {
      const state = stateOf(tab);
      let own: Cause | undefined;
      state.calls++;
      return {
        noteStep(intent: Intent, approved: boolean): void {
          if (!approved && FOLLOW_UPS.test(intent.action ?? '')) return;
          own = { intent, approved };
          Object.assign(state, { running: own, latest: own }, approved && { approved: own });
        },
        end(): void {
          state.calls--;
          if (state.running === own) state.running = undefined;
        },
      };
    },

    /** A click or a key reached the page. Outside a call, it came from the screen. */
    noteInput(tab: Tab): 'call' | 'screen' {
      const state = stateOf(tab);
      if (state.calls > 0) return 'call';
      Object.assign(state, { latest: { approved: false }, approved: undefined });
      return 'screen';
    },

    /** The tab has gone to another address, for `cause`. */
    noteArrival(tab: Tab, cause: Cause): void {
      const state = stateOf(tab);
      state.latest ??= cause;
      state.approved = cause.approved ? cause : undefined;
    },
  };
}
