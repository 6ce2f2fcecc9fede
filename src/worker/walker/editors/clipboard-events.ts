// An editor takes pasted text as it is, and copies from its model and not from what it draws. These events carry data
// of their own, so the real clipboard is neither read nor changed.
import { focusedElement } from '../tree.ts';

const EVENT = { bubbles: true, cancelable: true, composed: true };

/** Does what the browser does for a paste. Returns false if neither the page nor the browser took the text. */
export function pasteText(text: string): boolean {
  const data = new DataTransfer();
  data.setData('text/plain', text);
  if (!focusedElement()?.dispatchEvent(new ClipboardEvent('paste', { ...EVENT, clipboardData: data }))) return true;
  // The page may have moved the focus, to catch the text elsewhere.
  const field = focusedElement();
  const content = field instanceof HTMLTextAreaElement ? { data: text } : { dataTransfer: data };
  const announcement = new InputEvent('beforeinput', { ...EVENT, ...content, inputType: 'insertFromPaste' });
  return !field?.dispatchEvent(announcement) || document.execCommand('insertText', false, text);
}

/** What a copy of the selection would put on the clipboard, if the editor or its hidden textarea tells. */
export function copiedText(): string | undefined {
  const data = new DataTransfer();
  const field = focusedElement();
  field?.dispatchEvent(new ClipboardEvent('copy', { ...EVENT, clipboardData: data }));
  const selected =
    field instanceof HTMLTextAreaElement ? field.value.slice(field.selectionStart, field.selectionEnd) : '';
  return (data.getData('text/plain') || selected).replace(/\r\n/g, '\n') || undefined;
}
