import { Readable } from 'node:stream';
import type { Caller } from '../../accounts/caller.ts';
import { deleteVideo, fetchVideo, findVideoPlace, getVideo, listVideos } from '../../protocol/api/videos.ts';
import type { Services } from '../../tools/services.ts';
import { attachmentHeaders, requestedRange } from '../attachment.ts';
import { DONE, type Route, route } from '../route.ts';

/** A video shows no more than the live screen did, so whoever may watch the browser may play it. */
export function videoRoutes({ browsers, videos, journal }: Services): Route[] {
  const watched = async (caller: Caller, id: string) => (await browsers.resolve(caller, id, 'watch')).id;

  return [
    route(listVideos, async ({ caller, params, query }) => videos.list(await watched(caller, params.id), query)),
    route(getVideo, async ({ caller, params }) => videos.view(await watched(caller, params.id), params.video)),
    route(findVideoPlace, async ({ caller, params, query }) => ({
      place: await videos.placeOf(await watched(caller, params.id), query.at),
    })),

    route(fetchVideo, async ({ caller, params, query, http }) => {
      const content = await videos.content(await watched(caller, params.id), params.video, query.version);
      const file = { ...content, sha256: content.version };
      const range = requestedRange(http.req.raw.headers, file);
      if (range === 'unsatisfiable') {
        return new Response(null, { status: 416, headers: { 'content-range': `bytes */${file.size}` } });
      }
      const body = http.env.incoming.method === 'HEAD' ? null : Readable.toWeb(await content.open(range));
      const headers = attachmentHeaders(file, range);
      return new Response(body as ReadableStream | null, { status: range ? 206 : 200, headers });
    }),

    route(deleteVideo, async ({ caller, params }) => {
      const { id: browserId } = await browsers.resolve(caller, params.id, 'own');
      const { id, name } = await videos.view(browserId, params.video);
      await videos.remove(browserId, id);
      const entry = { action: 'video.deleted', summary: `Deleted ${JSON.stringify(name)}`, details: { name } };
      await journal.record({ kind: 'browser', ...entry, caller, browserId });
      return DONE;
    }),
  ];
}
