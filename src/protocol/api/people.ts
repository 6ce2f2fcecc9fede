import { z } from 'zod';

export const accountNameSchema = z
  .string()
  .trim()
  .toLowerCase()
  .regex(
    /^[a-z0-9][a-z0-9._-]{0,63}$/,
    'Use up to 64 letters, digits, dots, dashes and underscores, starting with a letter or digit',
  )
  .refine((name) => !name.startsWith('acc_'), 'Only ids start with acc_');

export const emailSchema = z
  .string()
  .trim()
  .toLowerCase()
  .max(254)
  .pipe(z.email('Use an address such as ada@example.com'));
