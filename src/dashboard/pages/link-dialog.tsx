import type { ReactNode } from 'react';
import { encode } from 'uqr';
import { Copyable } from '../ui/copy.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { Notice } from '../ui/notice.tsx';

function QrCode({ text }: { text: string }) {
  const { data, size } = encode(text, { border: 3 });
  const squares = data.flatMap((row, y) => row.map((dark, x) => (dark ? `M${x} ${y}h1v1h-1z` : ''))).join('');
  return (
    <svg
      role="img"
      aria-label="The link as a QR code"
      viewBox={`0 0 ${size} ${size}`}
      className="mx-auto size-52 rounded bg-[#fff]"
    >
      <path d={squares} shapeRendering="crispEdges" />
    </svg>
  );
}

interface LinkDialogProps {
  title: string;
  url: string;
  onClose(): void;
  /** What the link does. */
  children: ReactNode;
}

/** A link that is a credential, to copy or to scan. */
export function LinkDialog({ title, url, onClose, children }: LinkDialogProps) {
  const onlyHere = /^(localhost|127\.[\d.]+|\[::1\])$/.test(new URL(url).hostname);
  return (
    <Dialog title={title} onClose={onClose}>
      <div className="flex flex-col gap-3">
        <p>{children}</p>
        <Copyable text={url} label="the link" />
        {onlyHere ? (
          <Notice title="It works only on the hub's own machine">
            For other devices, start the hub with <code>--public-url</code> and an address that they can reach.
          </Notice>
        ) : (
          <QrCode text={url} />
        )}
      </div>
    </Dialog>
  );
}
