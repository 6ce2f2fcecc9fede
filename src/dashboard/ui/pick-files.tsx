import { Upload } from 'lucide-react';
import { useRef } from 'react';
import { uploadFile } from '../../protocol/api/files.ts';
import { upload } from '../api/client.ts';
import { Button, type ButtonProps } from './button.tsx';

/** Adds files to a browser's store, and gives their ids. */
export async function uploadFiles(browserId: string, files: File[]): Promise<string[]> {
  const ids = [];
  for (const file of files)
    ids.push((await upload(uploadFile, { query: { browser_id: browserId, name: file.name } }, file)).id);
  return ids;
}

export function PickFiles({
  multiple,
  onPick,
  ...button
}: ButtonProps & { multiple: boolean; onPick(files: File[]): void }) {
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
