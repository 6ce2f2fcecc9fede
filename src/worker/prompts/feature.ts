import type { Feature } from '../session/feature.ts';
import { appLinks } from './app-links.ts';
import { promptHooks } from './hooks.ts';
import { nativePrompts } from './native-prompts.ts';

/** The browser's own prompts. actions/browser-prompt.ts is where an action meets and answers them. */
export const promptFeatures: Feature[] = [nativePrompts, appLinks, promptHooks];
