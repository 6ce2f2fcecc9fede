import { Check, Copy } from 'lucide-react';
import { useEffect, useState } from 'react';
import { Button } from './button.tsx';
import { classes } from './classes.ts';

const COPIED_MS = 2000;

/** Also works over plain HTTP, where there is no `navigator.clipboard`. */
export async function copyText(text: string): Promise<boolean> {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    const fill = (event: ClipboardEvent) => {
      event.clipboardData?.setData('text/plain', text);
      event.preventDefault();
    };
    document.addEventListener('copy', fill);
    const copied = document.execCommand('copy');
    document.removeEventListener('copy', fill);
    return copied;
  }
}

export function CopyButton({ text, label }: { text: string; label: string }) {
  const [copied, setCopied] = useState(false);
  useEffect(() => {
    if (!copied) return;
    const timer = setTimeout(() => setCopied(false), COPIED_MS);
    return () => clearTimeout(timer);
  }, [copied]);
  return (
    <Button
      size="small"
      icon={copied ? Check : Copy}
      aria-label={`${copied ? 'Copied' : 'Copy'} ${label}`}
      onClick={async () => setCopied(await copyText(text))}
    >
      {copied ? 'Copied' : 'Copy'}
    </Button>
  );
}

/** Preformatted text that wraps, so that none of it hides past an edge. */
export function Code({ children, className }: { children: string; className?: string }) {
  return (
    <pre className={classes('foreign min-w-0 whitespace-pre-wrap rounded bg-sunken p-2.5 text-xs/5', className)}>
      {children}
    </pre>
  );
}

/** `label` names the text for the button, as in "Copy the token". */
export function Copyable({ text, label }: { text: string; label: string }) {
  return (
    <div className="flex items-start rounded bg-sunken">
      <Code className="flex-1">{text}</Code>
      <div className="p-1.5">
        <CopyButton text={text} label={label} />
      </div>
    </div>
  );
}
