import { FolderOpen, Trash2, Upload } from 'lucide-react';
import { useRef, useState } from 'react';
import type { BrowserView } from '../../../protocol/api/browsers.ts';
import { deleteFile, type FileView, fetchFile, listFiles, uploadFile } from '../../../protocol/api/files.ts';
import { answerFileChooser } from '../../../protocol/api/screens.ts';
import { formatSize } from '../../../protocol/file-name.ts';
import { call, upload, urlOf } from '../../api/client.ts';
import { useApi, useChange, useList } from '../../api/queries.ts';
import { useHasRole } from '../../shell/signed-in.tsx';
import { Button, type ButtonProps, IconButton } from '../../ui/button.tsx';
import { Confirm } from '../../ui/confirm.tsx';
import { Listed } from '../../ui/loaded.tsx';
import { Empty } from '../../ui/page.tsx';
import { Relative } from '../../ui/time.tsx';

const SOURCES = { download: 'Downloaded', upload: 'Uploaded', saved: 'Saved' };

async function store(browserId: string, files: File[]): Promise<string[]> {
  const ids = [];
  for (const file of files)
    ids.push((await upload(uploadFile, { query: { browser_id: browserId, name: file.name } }, file)).id);
  return ids;
}

function PickFiles({ multiple, onPick, ...button }: ButtonProps & { multiple: boolean; onPick(files: File[]): void }) {
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <Button icon={Upload} {...button} onClick={() => input.current?.click()} />
      <input
        ref={input}
        hidden
        type="file"
        multiple={multiple}
        onChange={({ target }) => {
          if (target.files?.length) onPick([...target.files]);
          // So that the same file can be picked again.
          target.value = '';
        }}
      />
    </>
  );
}

/** Appears when the page asks the person who drives for a file. */
export function FileChooserBar({ browserId, multiple }: { browserId: string; multiple: boolean }) {
  const answer = useChange(async (files: File[]) =>
    call(answerFileChooser, { params: { type: browserId }, body: { file_ids: await store(browserId, files) } }),
  );
  return (
    <div className="flex flex-wrap items-center gap-2 border-t bg-brass-wash px-3 py-2">
      <p role="status" className="mr-auto font-semibold">
        The page asks for {multiple ? 'files' : 'a file'}
      </p>
      <Button onClick={() => answer.mutate([])}>Cancel</Button>
      <PickFiles look="brass" multiple={multiple} busy={answer.isPending} onPick={answer.mutate}>
        Choose from this device
      </PickFiles>
    </div>
  );
}

export function FilesPanel({ browser }: { browser: BrowserView }) {
  const params = { id: browser.id };
  const files = useList(listFiles, { params });
  const usage = useApi(listFiles, { params, query: { limit: 1 } }).data;
  const adding = useChange((picked: File[]) => store(browser.id, picked));
  const [deleting, setDeleting] = useState<FileView>();
  const mayChange = useHasRole('operator') && browser.access !== 'watch';

  return (
    <>
      <div className="flex items-center justify-between gap-3">
        <p className="text-muted">
          {usage && `${formatSize(usage.used_bytes)} of ${formatSize(usage.quota_bytes)} used`}
        </p>
        {mayChange && (
          <PickFiles multiple busy={adding.isPending} onPick={adding.mutate}>
            Add files
          </PickFiles>
        )}
      </div>
      <Listed
        list={files}
        empty={
          <Empty icon={FolderOpen} title="No files">
            Downloads land here. Add a file, and an agent can upload it to a page by its name.
          </Empty>
        }
      >
        {(items) => (
          <ul aria-label="Files" className="-mx-4 divide-y border-y">
            {items.map((file) => (
              <li key={file.id} className="flex items-center gap-2 py-2 pr-2 pl-4">
                <div className="min-w-0 flex-1">
                  {browser.access === 'watch' ? (
                    <p className="foreign font-semibold">{file.name}</p>
                  ) : (
                    <a
                      download
                      href={urlOf(fetchFile, { params: { id: file.id } })}
                      className="link foreign font-semibold"
                    >
                      {file.name}
                    </a>
                  )}
                  <p className="text-muted text-xs">
                    {formatSize(file.size)} · {SOURCES[file.source]} <Relative at={file.created_at} />
                  </p>
                </div>
                {mayChange && (
                  <IconButton label={`Delete ${file.name}`} icon={Trash2} onClick={() => setDeleting(file)} />
                )}
              </li>
            ))}
          </ul>
        )}
      </Listed>
      {deleting && (
        <Confirm
          verb="Delete"
          subject={deleting.name}
          run={() => call(deleteFile, { params: { id: deleting.id } })}
          onClose={() => setDeleting(undefined)}
        >
          It cannot be brought back.
        </Confirm>
      )}
    </>
  );
}
