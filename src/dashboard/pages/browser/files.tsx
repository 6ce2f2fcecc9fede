import { FolderOpen, Trash2 } from 'lucide-react';
import { useState } from 'react';
import type { BrowserView } from '../../../protocol/api/browsers.ts';
import { deleteFile, type FileView, fetchFile, listFiles } from '../../../protocol/api/files.ts';
import { formatSize } from '../../../protocol/file-name.ts';
import { call, urlOf } from '../../api/client.ts';
import { useApi, useChange, useList } from '../../api/queries.ts';
import { useHasRole } from '../../shell/signed-in.tsx';
import { IconButton } from '../../ui/button.tsx';
import { Confirm } from '../../ui/confirm.tsx';
import { Listed } from '../../ui/loaded.tsx';
import { Empty } from '../../ui/page.tsx';
import { PickFiles, uploadFiles } from '../../ui/pick-files.tsx';
import { Relative } from '../../ui/time.tsx';

const SOURCES = { download: 'Downloaded', upload: 'Uploaded', saved: 'Saved' };

export function FilesPanel({ browser }: { browser: BrowserView }) {
  const params = { id: browser.id };
  const files = useList(listFiles, { params });
  const usage = useApi(listFiles, { params, query: { limit: 1 } }).data;
  const adding = useChange((picked: File[]) => uploadFiles(browser.id, picked));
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
            Downloads land here.{mayChange && ' Add a file, and an agent can upload it to a page by its name.'}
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
