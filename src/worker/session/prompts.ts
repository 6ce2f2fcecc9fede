import type { ActionFact } from '../../protocol/action-facts.ts';
import type { Call } from '../call.ts';

/** A question from the browser itself, and not from the page's script: for a passkey, a permission, a password. */
export interface BrowserPrompt {
  type: 'passkey' | 'permission' | 'sign-in' | 'browser';
  message: string;
  /** If true, Chromium drops all input to the page until the prompt is answered. */
  modal: boolean;
  /** Resolves once the prompt has closed. */
  answer(answer: PromptAnswer, call: Call): Promise<PromptOutcome>;
}

export interface PromptAnswer {
  accept: boolean;
  text?: string;
}

export interface PromptOutcome {
  fact: ActionFact;
  /** An address that has to be opened again for the answer to count. */
  reopen?: string;
}

/** What the browser itself asks, or is about to ask, in one tab. */
export interface TabPrompts {
  open?: BrowserPrompt;
  /** Requests of the page that may yet bring up a prompt, and when each was made. */
  readonly expected: Map<string, number>;
  /** A print preview is open. It stops the scripts of every tab that shares a process with the printed page. */
  printing: boolean;
  /** Asks the browser again which prompts it shows. */
  refresh(): Promise<void>;
}

export const createTabPrompts = (): TabPrompts => ({ expected: new Map(), printing: false, refresh: async () => {} });
