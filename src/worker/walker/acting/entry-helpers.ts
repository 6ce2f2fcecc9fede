import { copiedText, pasteText } from '../editors/clipboard-events.ts';
import { wholeText } from '../editors/whole-text.ts';
import { addressOf, findRerenderedField } from './field-identity.ts';
import { fieldState, pick } from './fields.ts';
import { focus, leave, placeForKey, selectPart } from './focus.ts';
import { receivedKey } from './key-watch.ts';
import * as options from './options.ts';

/** What typing, choosing and filling in forms run on an element. */
export const entryElementHelpers = { fieldState, focus, leave, pick, selectPart, wholeText, addressOf, ...options };

/** What they run on a document. */
export const entryFrameHelpers = { receivedKey, placeForKey, pasteText, copiedText, findRerenderedField };
