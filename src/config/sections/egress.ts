import { z } from 'zod';
import { addressRuleSchema } from '../../protocol/address-rule.ts';
import { flag, listOf } from '../values.ts';

export const egressSection = z.strictObject({
  public: flag.prefault(true).describe('Browsers may reach the public internet; when false, only what `allow` names'),
  allow: listOf(addressRuleSchema)
    .prefault([])
    .describe('Hosts and networks that browsers may reach: the only way to a private or loopback address'),
  deny: listOf(addressRuleSchema).prefault([]).describe('Hosts and networks that no browser may reach; beats `allow`'),
});
