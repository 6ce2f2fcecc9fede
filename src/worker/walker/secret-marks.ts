// Which elements hold a secret. A mark stays with its element whatever the page then does to the type or the style.
import type { SecretKind } from './model.ts';

export interface Mark {
  /** Names the field to the worker. */
  number: number;
  kind: SecretKind;
}

export const marks = new WeakMap<Element, Mark>();
