import { Readable } from 'node:stream';
import type { Caller, CredentialRef } from '../../accounts/caller.ts';
import { WheelhouseError } from '../../base/errors.ts';
import { type NewFile, noSuchFile } from '../../browsers/files/file-store.ts';
import type { PageQuery } from '../../protocol/api/endpoint.ts';
import {
  deleteFile,
  type FileView,
  fetchByLink,
  fetchFile,
  listFiles,
  listOwnFiles,
  postByLink,
  putByLink,
  type SavedFile,
  uploadFile,
} from '../../protocol/api/files.ts';
import { formatSize } from '../../protocol/file-name.ts';
import type { Services } from '../../tools/services.ts';
import { attachmentHeaders, requestedRange } from '../attachment.ts';
import { DONE, type HttpContext, type Route, route } from '../route.ts';
import { uploadIn } from '../upload.ts';

export function fileRoutes({ accounts, files, browsers, journal, settings }: Services): Route[] {
  async function reachable(caller: Caller, id: string): Promise<FileView> {
    const file = await files.reachable(caller, id);
    if (!file) throw noSuchFile(id);
    return file;
  }

  /** A link works only while its creator's credential is valid. */
  async function stillValid(maker: CredentialRef): Promise<Caller> {
    const caller = await accounts.current(maker);
    if (caller) return caller;
    throw new WheelhouseError('unauthenticated', 'The token or sign-in that made this link no longer works.', {
      next: 'Make another with browser_files.',
    });
  }

  function record(action: string, verb: string, file: SavedFile, caller: Caller | undefined) {
    const { id, name, size, browser_id, earlier_renamed_to } = file;
    const summary = `${verb} ${JSON.stringify(name)} (${formatSize(size)})${caller ? '' : ' by a link'}`;
    const details = { file_id: id, name, size, earlier_renamed_to };
    return journal.record({ kind: 'browser', action, summary, caller, browserId: browser_id, details });
  }

  async function receive(http: HttpContext, given: Pick<NewFile, 'browserId' | 'onceKey'> & { name?: string }) {
    const { incoming } = http.env;
    try {
      const file = await files.save({ ...given, ...(await uploadIn(incoming, given.name)), source: 'upload' });
      if (await browsers.get(file.browser_id)) return file;
      await files.removeAllOf(file.browser_id);
      throw new WheelhouseError('not_found', 'The browser was removed during the upload.');
    } finally {
      incoming.unpipe();
    }
  }

  async function send(http: HttpContext, file: FileView, caller: Caller | undefined): Promise<Response> {
    const range = requestedRange(http.req.raw.headers, file);
    if (range === 'unsatisfiable') {
      return new Response(null, { status: 416, headers: { 'content-range': `bytes */${file.size}` } });
    }
    const init = { status: range ? 206 : 200, headers: attachmentHeaders(file, range) };
    if (http.env.incoming.method === 'HEAD') return new Response(null, init);
    await record('file.fetched', 'Fetched', file, caller);
    return new Response(Readable.toWeb(await files.open(file, range)) as ReadableStream, init);
  }

  async function list(caller: Caller, browser: string | undefined, query: PageQuery) {
    const { id } = await browsers.resolve(caller, browser, 'watch');
    const [page, { bytes }] = [await files.list(id, query), await files.usage(id)];
    return { ...page, used_bytes: bytes, quota_bytes: settings.limits.files_per_browser };
  }

  async function receiveByLink({ params, http }: { params: { ticket: string }; http: HttpContext }) {
    const { maker, browserId, name, nonce } = files.links.redeem(params.ticket, 'upload');
    if (!(await browsers.get(browserId))) throw new WheelhouseError('not_found', "This link's browser was removed.");
    await browsers.existing(await stillValid(maker), browserId, 'control');
    const onceKey = `link:${nonce}`;
    const earlier = await files.byOnceKey(onceKey);
    if (earlier) {
      throw new WheelhouseError('failed_precondition', 'This link has been used.', {
        next: 'Make another with browser_files.',
      });
    }
    const file = await receive(http, { browserId, name, onceKey });
    await record('file.uploaded', 'Added', file, undefined);
    return file;
  }

  return [
    route(uploadFile, async ({ caller, query, http }) => {
      const { id: browserId } = await browsers.resolve(caller, query.browser_id, 'control');
      const file = await receive(http, { browserId, name: query.name });
      await record('file.uploaded', 'Added', file, caller);
      return file;
    }),
    route(fetchFile, async ({ caller, params, http }) => send(http, await reachable(caller, params.id), caller)),
    route(deleteFile, async ({ caller, params }) => {
      const file = await reachable(caller, params.id);
      await files.remove(file);
      await record('file.deleted', 'Deleted', file, caller);
      return DONE;
    }),
    route(listFiles, ({ caller, params, query }) => list(caller, params.id, query)),
    route(listOwnFiles, ({ caller, query }) => list(caller, query.browser_id, query)),
    route(fetchByLink, async ({ params, http }) => {
      const { maker, fileId } = files.links.redeem(params.ticket, 'fetch');
      return send(http, await reachable(await stillValid(maker), fileId), undefined);
    }),
    route(putByLink, receiveByLink),
    route(postByLink, receiveByLink),
  ];
}
