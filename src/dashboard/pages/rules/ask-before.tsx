import { ShieldQuestion } from 'lucide-react';
import { useState } from 'react';
import type { BrowserView } from '../../../protocol/api/browsers.ts';
import type { JournalEntry } from '../../../protocol/api/journal.ts';
import { Button } from '../../ui/button.tsx';
import { type Draft, draftsFromStep } from './drafts.ts';
import { RuleDialog } from './rule-dialog.tsx';

interface AskBeforeProps {
  browser: BrowserView;
  entry: JournalEntry;
  onOpen(): void;
}

/** Drafts a rule from a step of a timeline. Only for whoever owns the browser. */
export function AskBeforeButton({ browser, entry, onOpen }: AskBeforeProps) {
  const [opened, setOpened] = useState<Draft[]>();
  const drafts = browser.access === 'own' ? draftsFromStep(entry) : [];
  function open(): void {
    onOpen();
    setOpened(drafts);
  }
  return (
    <>
      {drafts.length > 0 && (
        <Button size="small" icon={ShieldQuestion} onClick={open}>
          Ask me before this
        </Button>
      )}
      {opened && (
        <RuleDialog title="Ask me before this" drafts={opened} browser={browser} onClose={() => setOpened(undefined)} />
      )}
    </>
  );
}
