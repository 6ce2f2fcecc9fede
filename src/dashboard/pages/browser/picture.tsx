import { type ReactNode, useState } from 'react';
import { getEntryThumbnail } from '../../../protocol/api/screens.ts';
import { urlOf } from '../../api/client.ts';

export function thumbnailUrl(browserId: string, entryId: number): string {
  return urlOf(getEntryThumbnail, { params: { id: browserId, entry: String(entryId) } });
}

interface PictureProps {
  src: string;
  alt: string;
  className: string;
  /** Shown when the hub has no picture. */
  fallback?: ReactNode;
}

/** When `src` changes, the browser keeps the old picture up until the new one has come. */
export function Picture({ src, alt, className, fallback }: PictureProps) {
  const [missing, setMissing] = useState(false);
  return (
    <>
      <img
        src={src}
        alt={alt}
        hidden={missing}
        className={className}
        onLoad={() => setMissing(false)}
        onError={() => setMissing(true)}
      />
      {missing && fallback}
    </>
  );
}
