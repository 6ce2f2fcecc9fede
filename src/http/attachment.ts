import type { FileView } from '../protocol/api/files.ts';

type Attachment = Pick<FileView, 'name' | 'size' | 'sha256' | 'media_type'>;

interface Range {
  start: number;
  end: number;
}

/** One range of bytes, so that a broken transfer can be resumed. Any other request gets the whole file. */
export function requestedRange(headers: Headers, { size, sha256 }: Attachment): Range | 'unsatisfiable' | undefined {
  const [, first, last] = /^bytes=(\d*)-(\d*)$/.exec(headers.get('range') ?? '') ?? [];
  if (!(first || last) || (headers.get('if-range') ?? `"${sha256}"`) !== `"${sha256}"`) return undefined;
  const start = first ? Number(first) : Math.max(0, size - Number(last));
  const end = first && last ? Math.min(Number(last), size - 1) : size - 1;
  return start <= end ? { start, end } : 'unsatisfiable';
}

/** A file's content is untrusted, so nothing in it may ever run as a page of the hub's origin. */
export function attachmentHeaders(file: Attachment, range: Range | undefined): Record<string, string> {
  const plain = file.name.replace(/[^ -~]|["\\%]/g, '_');
  const exact = encodeURIComponent(file.name).replace(/['()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`);
  const active = /html|xml|script|css|wasm/.test(file.media_type);
  return {
    'content-type': active ? 'application/octet-stream' : file.media_type,
    'content-disposition': `attachment; filename="${plain}"; filename*=UTF-8''${exact}`,
    'content-length': String(range ? range.end - range.start + 1 : file.size),
    ...(range && { 'content-range': `bytes ${range.start}-${range.end}/${file.size}` }),
    'accept-ranges': 'bytes',
    etag: `"${file.sha256}"`,
    'cache-control': 'private, no-store',
    'content-security-policy': "sandbox; default-src 'none'",
    'x-content-type-options': 'nosniff',
  };
}
