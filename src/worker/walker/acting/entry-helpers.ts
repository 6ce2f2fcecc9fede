import { copiedText, pasteText } from '../editors/clipboard-events.ts';
import { wholeText } from '../editors/whole-text.ts';
import { fieldState, focus, pick } from './fields.ts';
import { heardKey } from './key-watch.ts';
import { chooseNative, findOption, noteOtherOptions } from './options.ts';

/** What typing, choosing and filling in forms run on an element. */
export const entryElementHelpers = { fieldState, focus, pick, wholeText, chooseNative, findOption, noteOtherOptions };

/** What they run on a document. */
export const entryFrameHelpers = { heardKey, pasteText, copiedText };
