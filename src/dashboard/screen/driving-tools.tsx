import type RFB from '@novnc/novnc';
import { ArrowRightToLine, ClipboardList, CornerDownLeft, Delete, Eye, EyeOff, Keyboard } from 'lucide-react';
import { type Ref, useState } from 'react';
import { Button, IconButton } from '../ui/button.tsx';
import { Copyable } from '../ui/copy.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { Form, TextArea, TextField } from '../ui/form.tsx';
import type { ScreenInput } from './use-input.ts';

function ClipboardDialog({ rfb, input, onClose }: { rfb: RFB; input: ScreenInput; onClose(): void }) {
  const { keyboard, copied } = input;
  return (
    <Dialog title="Clipboard" onClose={onClose}>
      <Form
        onSubmit={(values) => {
          rfb.clipboardPasteFrom(values.text('text'));
          keyboard?.press({ key: 'v', modifiers: ['Control'] });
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
        <p className="text-muted">Copy text on the screen, and it appears here.</p>
      )}
    </Dialog>
  );
}

interface DrivingToolsProps {
  rfb: RFB;
  input: ScreenInput;
  /** The button that gives the keyboard to the screen, and to which F8 returns. */
  keyboardButton: Ref<HTMLButtonElement>;
}

/** Ways to type besides the keyboard. A password manager can fill the text box, which it cannot do to the screen. */
export function DrivingTools({ rfb, input, keyboardButton }: DrivingToolsProps) {
  const [text, setText] = useState('');
  const [shown, setShown] = useState(false);
  const [clipboardOpen, setClipboardOpen] = useState(false);
  const press = (key: string) => () => input.keyboard?.press({ key, modifiers: [] });

  return (
    <div className="flex flex-wrap items-center gap-x-3 gap-y-1.5 border-t bg-surface px-3 py-2">
      <form
        className="flex min-w-0 flex-1 basis-72 items-center gap-1"
        onSubmit={(event) => {
          event.preventDefault();
          input.keyboard?.type(text);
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
        <IconButton label="Press Backspace" icon={Delete} onClick={press('Backspace')} />
        <IconButton label="Press Tab" icon={ArrowRightToLine} onClick={press('Tab')} />
        <IconButton label="Press Enter" icon={CornerDownLeft} onClick={press('Enter')} />
        <Button look="quiet" icon={ClipboardList} onClick={() => setClipboardOpen(true)}>
          Clipboard
        </Button>
        <Button ref={keyboardButton} look="quiet" icon={Keyboard} onClick={input.focus}>
          Keyboard <span className="font-normal text-xs max-sm:hidden">(F8 leaves)</span>
        </Button>
      </div>
      {clipboardOpen && <ClipboardDialog rfb={rfb} input={input} onClose={() => setClipboardOpen(false)} />}
    </div>
  );
}
