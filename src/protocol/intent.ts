import { z } from 'zod';
import { shorten } from '../base/text.ts';
import { ruleLabelSchema } from './rule-label.ts';

// Pages choose these texts, so a long one is truncated: a validation error would close the link.
const upTo = (max: number) => z.string().overwrite((text) => shorten(text, max));

export const MAX_CONTENT_CHARACTERS = 20_000;

const cutOpenly = (text: string) =>
  text.length > MAX_CONTENT_CHARACTERS
    ? `TOO LONG TO SHOW: there is more after this.\n\n${shorten(text, MAX_CONTENT_CHARACTERS)}`
    : text;

/** Placeholder for `pageState`: the worker computes the real value only if the hub needs it for an approval. */
export const PAGE_STATE_ON_REQUEST = 'on_request';

const shownAsSchema = z.enum([
  'browser_snapshot',
  'browser_take_screenshot',
  'browser_console_messages',
  'browser_network_requests',
]);
export type ShownAs = z.infer<typeof shownAsSchema>;

/** What a call is about to do, once its target is known: the input of policy, the approval card and the journal. */
export const intentSchema = z.object({
  /**
   * The core tool that this amounts to, however it was spelled: Enter on a button, a click by coordinates and
   * `interact_element` are all `browser_click`. Absent when it is just the tool that was called.
   */
  action: upTo(100).optional(),
  /** For a read: the core tool that shows the same. A rule against that one holds too, but one that allows it does not. */
  shownAs: shownAsSchema.optional(),
  /**
   * A read that only accompanies the call's real work, such as page context for an error. It never needs an approval.
   */
  incidentalRead: z.literal(true).optional(),
  /** For such a read: a person has approved the call on this page, so the rule that asked them is satisfied. */
  onApprovedPage: z.literal(true).optional(),
  /** It repeats what needed an approval, so it needs one too, even if that rule named a tool other than this call's. */
  repeatsApproved: z.literal(true).optional(),
  /** One masked sentence, such as `Click button "Pay"`. Never holds typed text. */
  sentence: upTo(1000),
  /** The script, parameters or text that it would put in. Only for whoever decides on it: never journalled. */
  content: z.string().overwrite(cutOpenly).optional(),
  /** The content may be a secret, so a card covers it until whoever decides asks to see it. */
  concealed: z.boolean().optional(),
  /** The document acted on (a frame's own), or for a navigation the destination. */
  url: upTo(4000).optional(),
  /** The tab's own address, when `url` is a frame's. */
  pageUrl: upTo(4000).optional(),
  target: z
    .object({
      /** An accessible name, a unit, a console command or a process name. */
      name: upTo(1000),
      role: upTo(100).optional(),
      /** Changes when the meaning of the target, or of the form or row around it, changes. */
      fingerprint: upTo(200).optional(),
      /** In pixels of the browser's screen, for marking the target to a person. */
      box: z.object({ x: z.number(), y: z.number(), width: z.number(), height: z.number() }).optional(),
    })
    .optional(),
  /**
   * Other intents that rules must match too: the same action on the target's visible text, or the click that Enter may
   * trigger.
   */
  alternatives: z
    .array(
      z.object({
        action: upTo(100),
        name: upTo(1000),
        note: upTo(200),
        /** If true, a rule that names no target holds too, unless some rule is about the call itself. */
        anyTarget: z.boolean().optional(),
      }),
    )
    .max(100)
    .optional(),
  /** For a script, raw CDP, screen input or a route: the pages that it can act on with no target for a rule to match. */
  rawAccessTo: z.union([z.literal('any_page'), z.array(upTo(4000)).max(1000)]).optional(),
  /** For a video: it will show whichever pages come to the front, and no rule is asked about those. */
  showsAnyPage: z.literal(true).optional(),
  /** The rule that asks for an approval. The hub adds it, for whoever decides. */
  rule: ruleLabelSchema.optional(),
  /** The call has already sent input on an approval, so it cannot be held and run again. */
  followsApprovedInput: z.literal(true).optional(),
  /** A digest of the page's last action and its amounts. An approval is valid for one value only. */
  pageState: upTo(200).optional(),
});
export type Intent = z.infer<typeof intentSchema>;
