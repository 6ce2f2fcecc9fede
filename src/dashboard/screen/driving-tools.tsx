import type RFB from '@novnc/novnc';
import { ArrowRightToLine, ClipboardList, CornerDownLeft, Delete, Eye, EyeOff, Keyboard } from 'lucide-react';
import { type Ref, useState } from 'react';
import { Button, IconButton } from '../ui/button.tsx';
import { Copyable } from '../ui/copy.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { Form, TextArea, TextField } from '../ui/form.tsx';
import { KEYSYMS, pressWithControl, typeText } from './keys.ts';

function ClipboardDialog({ rfb, copied, onClose }: { rfb: RFB; copied: string; onClose(): void }) {
  return (
    <Dialog title="Clipboard" onClose={onClose}>
      <Form
        onSubmit={(values) => {
          rfb.clipboardPasteFrom(values.text('text'));
          pressWithControl(rfb, 'v');
          onClose();
        }}
      >
        <TextArea name="text" label="To the screen" required hint="Ctrl+C and Ctrl+V also work on the screen itself." />
        <Button type="submit" look="primary" className="self-end">
          Paste into the page
        </Button>
      </Form>
      <h3 className="mt-4 mb-1 font-semibold">From the screen</h3>
      {copied ? (
        <Copyable text={copied} label="the screen's text" />
      ) : (
        <p className="text-muted">Select or copy text on the screen, and it appears here.</p>
      )}
    </Dialog>
  );
}

interface DrivingToolsProps {
  rfb: RFB;
  /** What was last copied on the screen. */
  copied: string;
  /** The button that gives the keyboard to the screen, and to which F8 returns. */
  keyboardButton: Ref<HTMLButtonElement>;
}

/** A phone shows no keyboard for a canvas, so text is written here first and then typed into the page. */
export function DrivingTools({ rfb, copied, keyboardButton }: DrivingToolsProps) {
  const [text, setText] = useState('');
  const [shown, setShown] = useState(false);
  const [clipboardOpen, setClipboardOpen] = useState(false);
  const press = (keysym: number) => () => rfb.sendKey(keysym, null);

  return (
    <div className="flex flex-wrap items-center gap-x-3 gap-y-1.5 border-t bg-surface px-3 py-2">
      <form
        className="flex min-w-0 flex-1 basis-72 items-center gap-1"
        onSubmit={(event) => {
          event.preventDefault();
          typeText(rfb, text);
          setText('');
        }}
      >
        <TextField
          bare
          label="Text to type into the page"
          placeholder="Text for the focused field"
          className="flex-1"
          type={shown ? 'text' : 'password'}
          value={text}
          onChange={(event) => setText(event.target.value)}
        />
        <IconButton
          label={shown ? 'Hide the text' : 'Show the text'}
          icon={shown ? EyeOff : Eye}
          onClick={() => setShown(!shown)}
        />
        <Button type="submit">Type</Button>
      </form>
      <div className="flex items-center max-sm:w-full max-sm:justify-between">
        <IconButton label="Press Backspace" icon={Delete} onClick={press(KEYSYMS.Backspace)} />
        <IconButton label="Press Tab" icon={ArrowRightToLine} onClick={press(KEYSYMS.Tab)} />
        <IconButton label="Press Enter" icon={CornerDownLeft} onClick={press(KEYSYMS.Enter)} />
        <Button look="quiet" icon={ClipboardList} onClick={() => setClipboardOpen(true)}>
          Clipboard
        </Button>
        <Button ref={keyboardButton} look="quiet" icon={Keyboard} className="max-sm:hidden" onClick={() => rfb.focus()}>
          Keyboard <span className="font-normal text-xs">(F8 leaves)</span>
        </Button>
      </div>
      {clipboardOpen && <ClipboardDialog rfb={rfb} copied={copied} onClose={() => setClipboardOpen(false)} />}
    </div>
  );
}
