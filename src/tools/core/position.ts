import { z } from 'zod';

const MAX_OFFSET = 100_000_000;
// Stated as a refinement, so that the bounds cost no tokens in the listed schema.
const offset = z.number().refine((pixels) => Math.abs(pixels) <= MAX_OFFSET, 'That is farther than any page reaches');

/** CSS pixels from a target's top left corner. */
export const positionSchema = z.object({ x: offset, y: offset });
