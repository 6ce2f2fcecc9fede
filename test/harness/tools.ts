import { BUILT_IN_TOOLSETS } from '../../src/tools/built-in.ts';
import { createRegistry } from '../../src/tools/registry.ts';

/** Every tool of a hub, aliases included. */
export const TOOLS = createRegistry(BUILT_IN_TOOLSETS).tools;

export const TOOLSETS = BUILT_IN_TOOLSETS.map(({ name }) => name);
