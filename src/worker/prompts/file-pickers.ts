import type { HookHelpers } from './page-hooks.ts';

interface PickerOptions {
  multiple?: boolean;
  suggestedName?: string;
  types?: { accept?: Record<string, string | string[]> }[];
}

interface StorageBuckets {
  open(name: string, options: { expires: number }): Promise<{ getDirectory(): Promise<FileSystemDirectoryHandle> }>;
}

declare const FileSystemObserver: new (
  onChanges: (records: { type: string; changedHandle: FileSystemHandle | null }[]) => void,
) => { observe(handle: FileSystemHandle, options: { recursive: boolean }): Promise<void> };

/**
 * Runs in every document's main world, so it must stand alone. CDP can only cancel the pickers of the File System
 * Access API, so they are put on top of what it can answer:
 *
 * 1. An open or folder picker opens an ordinary file chooser. A save picker takes the name that the page suggests.
 * 2. The page gets real handles, to copies in a storage bucket of their own that expires after a day.
 * 3. Whatever it writes through them is downloaded, and so reaches the browser's file store.
 */
export function installFilePickers({ wrap, beginWait }: HookHelpers): void {
  if (!('FileSystemObserver' in window && 'storageBuckets' in navigator)) return;
  const KEPT_MS = 24 * 3600 * 1000;
  /** Writes that follow each other this closely are one save. */
  const QUIET_MS = 100;
  /** How long an action waits for the page to write to a file that it has picked for saving. */
  const WRITE_WAIT_MS = 2000;
  /** How long it waits for the page to read a file that it has been given. */
  const READ_WAIT_MS = 200;
  const { setTimeout: schedule, clearTimeout: cancel } = window;
  const { getFile } = FileSystemFileHandle.prototype;
  const observers: unknown[] = [];
  const picked = new WeakSet<object>();
  const awaitedWrites: (() => void)[] = [];

  function awaitWrite(): void {
    const endWait = beginWait();
    awaitedWrites.push(endWait);
    schedule(endWait, WRITE_WAIT_MS);
  }

  function awaitRead<T>(reading: Promise<T>): Promise<T> {
    const endWait = beginWait();
    return reading.finally(() => schedule(endWait, READ_WAIT_MS));
  }

  async function newFolder(): Promise<FileSystemDirectoryHandle> {
    const buckets: StorageBuckets = Reflect.get(navigator, 'storageBuckets');
    const bucket = await buckets.open(`picked-${crypto.randomUUID()}`, { expires: Date.now() + KEPT_MS });
    return bucket.getDirectory();
  }

  async function copyInto(folder: FileSystemDirectoryHandle, file: File): Promise<FileSystemFileHandle> {
    const handle = await folder.getFileHandle(file.name, { create: true });
    await file.stream().pipeTo(await handle.createWritable());
    picked.add(handle);
    return handle;
  }

  async function download(handle: FileSystemFileHandle): Promise<void> {
    const href = URL.createObjectURL(await getFile.call(handle));
    Object.assign(document.createElement('a'), { href, download: handle.name }).click();
    schedule(() => URL.revokeObjectURL(href), 60_000);
    for (const endWait of awaitedWrites.splice(0)) endWait();
  }

  async function downloadWrites(folder: FileSystemDirectoryHandle): Promise<void> {
    const timers = new Map<string, number>();
    const observer = new FileSystemObserver((records) => {
      for (const { type, changedHandle: handle } of records) {
        if (type !== 'modified' || !(handle instanceof FileSystemFileHandle)) continue;
        const save = () => download(handle);
        cancel(timers.get(handle.name));
        timers.set(handle.name, schedule(save, QUIET_MS));
      }
    });
    observers.push(observer);
    await observer.observe(folder, { recursive: true });
  }

  /** Chooses files, and has the action wait while `take` makes handles of them. */
  async function choose<T>(
    settings: { multiple?: boolean; webkitdirectory?: boolean },
    take: (files: File[]) => Promise<T>,
  ): Promise<T> {
    const input = Object.assign(document.createElement('input'), { type: 'file', ...settings });
    await new Promise((resolve, reject) => {
      input.onchange = resolve;
      input.oncancel = () => reject(new DOMException('The user aborted a request.', 'AbortError'));
      input.click();
    });
    return awaitRead(take([...(input.files ?? [])]));
  }

  const PICKERS: Record<string, (options: PickerOptions) => Promise<unknown>> = {
    showOpenFilePicker: ({ multiple }) =>
      choose({ multiple: Boolean(multiple) }, async (files) => {
        const folder = await newFolder();
        const handles = await Promise.all(files.map((file) => copyInto(folder, file)));
        await downloadWrites(folder);
        return handles;
      }),

    showDirectoryPicker: () =>
      choose({ webkitdirectory: true }, async (files) => {
        const name = files[0]?.webkitRelativePath.split('/')[0] ?? 'files';
        const folder = await (await newFolder()).getDirectoryHandle(name, { create: true });
        await Promise.all(files.map((file) => copyInto(folder, file)));
        await downloadWrites(folder);
        return folder;
      }),

    async showSaveFilePicker({ suggestedName, types }) {
      awaitWrite();
      const extension = Object.values(types?.[0]?.accept ?? {}).flat()[0] ?? '';
      const name = (suggestedName || 'untitled').replace(/[/\\]/g, '_');
      const folder = await newFolder();
      const handle = await folder.getFileHandle(name.includes('.') ? name : name + extension, { create: true });
      await downloadWrites(folder);
      picked.add(handle);
      return handle;
    },
  };

  wrap(FileSystemFileHandle.prototype, 'getFile', (original, _, handle) =>
    picked.has(handle) ? awaitRead(original() as Promise<File>) : original(),
  );
  wrap(FileSystemFileHandle.prototype, 'createWritable', (original, _, handle) => {
    if (picked.has(handle)) awaitWrite();
    return original();
  });
  for (const [name, pick] of Object.entries(PICKERS)) {
    wrap(window, name, (original, [options]) => {
      // Chromium refuses a call without a gesture, or from a frame of another origin, with the error that pages expect.
      const isCrossOriginFrame = [...location.ancestorOrigins].some((ancestor) => ancestor !== window.origin);
      return navigator.userActivation.isActive && !isCrossOriginFrame ? pick(options ?? {}) : original();
    });
  }
}
