import { z } from 'zod';

/** Room for a locator. */
export const MAX_TARGET_LENGTH = 8000;

const part = z.string().min(1).max(MAX_TARGET_LENGTH);

/** The unified tools' way to name an element. An element must meet every part that is given. */
export const selectorSchema = z
  .strictObject({
    ref: part,
    css_selector: part,
    xpath: part,
    id: part,
    name: part,
    text: part,
    placeholder: part,
    tag_name: part,
    class_name: part,
    data_testid: part,
    aria_label: part,
    aria_role: part,
  })
  .partial();
export type Selector = z.infer<typeof selectorSchema>;

/** A ref, a locator from `toTarget`, a Playwright selector or locator expression, or a selector object. */
export const querySchema = z.union([part, selectorSchema]);
export type Query = z.infer<typeof querySchema>;
