import { z } from 'zod';

/** A rule's place in the `policy` setting, from 1, or the name of a stored rule. */
export const ruleLabelSchema = z.union([z.number(), z.string().max(200)]);
export type RuleLabel = z.infer<typeof ruleLabelSchema>;

/** The subject of a sentence about a rule. */
export const describeRule = (label: RuleLabel | undefined) =>
  typeof label === 'string' ? `The rule ${JSON.stringify(label)}` : `Rule ${label} of this hub's policy`;
