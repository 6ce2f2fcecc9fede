import { z } from 'zod';

const part = z.string().min(1).max(2000);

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

/** A ref, a Playwright selector or locator expression, or a selector object. */
export const querySchema = z.union([part, selectorSchema]);
export type Query = z.infer<typeof querySchema>;
