import type { Caller } from '../../accounts/caller.ts';
import { WheelhouseError } from '../../base/errors.ts';
import { requireFileName } from '../../browsers/files/file-store.ts';
import { toPage } from '../../protocol/api/endpoint.ts';
import {
  answerFileChooser,
  getEntryThumbnail,
  getLiveThumbnail,
  getScreenStatus,
  getViewerPage,
  handBack,
  listDesktops,
  listThumbnails,
  takeControl,
  watchScreen,
} from '../../protocol/api/screens.ts';
import { fillFileChooser } from '../../protocol/commands/takeover.ts';
import { isHolder } from '../../screens/lease.ts';
import type { Services } from '../../tools/services.ts';
import { DONE, type Route, route, upgradeRoute } from '../route.ts';
import { dashboardDocument } from './dashboard.ts';

function picture(png: Buffer | undefined): Response {
  if (!png) {
    throw new WheelhouseError('not_found', 'There is no such thumbnail.', {
      next: 'A step has one if the screen could be read before the next action. It is kept for limits.thumbnail_retention.',
    });
  }
  return new Response(new Uint8Array(png), { headers: { 'content-type': 'image/png', 'cache-control': 'no-store' } });
}

export function screenRoutes({ screens, browsers, files }: Services): Route[] {
  const { directory, control, gateway, thumbnails } = screens;
  const statusOf = async (caller: Caller, type: string) =>
    screens.statusOf(caller, await directory.find(caller, type, 'watch'));

  return [
    route(listDesktops, async ({ caller, query: { limit, cursor = '' } }) => {
      const names = [...directory.desktopsOf(caller).keys()].filter((name) => name > cursor).sort();
      return toPage(
        names.map((name) => ({ name })),
        limit,
        (desktop) => desktop.name,
      );
    }),

    {
      ...route(getViewerPage, async ({ caller, params }) => {
        await directory.find(caller, params.type, 'watch');
        return dashboardDocument();
      }),
      publicPage: dashboardDocument,
    },

    route(getScreenStatus, ({ caller, params }) => statusOf(caller, params.type)),

    upgradeRoute(watchScreen, async ({ caller, params, query, ...upgrade }) => {
      const screen = await directory.find(caller, params.type, 'watch');
      await gateway.accept({ caller, screen, viewerId: query.viewer }, upgrade);
    }),

    route(takeControl, async ({ caller, params, body }) => {
      const { screenId } = await control.take(caller, params.type, body);
      return statusOf(caller, screenId);
    }),

    route(handBack, async ({ caller, params, body }) => {
      await control.handBack(caller, params.type, body);
      return statusOf(caller, params.type);
    }),

    route(answerFileChooser, async ({ caller, params, body }) => {
      const screen = await directory.find(caller, params.type, 'control');
      const lease = await control.current(screen.id);
      if (screen.kind !== 'browser' || !lease || !isHolder(lease, caller)) {
        throw new WheelhouseError(
          'failed_precondition',
          "Only the person who has a browser's wheel can give it files.",
          {
            next: "Take control of the browser, then click the page's own button for choosing a file.",
          },
        );
      }
      const chosen = await Promise.all(
        body.file_ids.map(async (id, index) => {
          const file = await files.find(screen.id, id);
          // The store numbers files that share a name.
          return { ...file, name: requireFileName(body.names?.[index] ?? file.name) };
        }),
      );
      await browsers.send(screen.id, fillFileChooser, { uploads: await files.stage(screen.id, chosen) });
      return DONE;
    }),

    route(getLiveThumbnail, async ({ caller, params }) =>
      picture(await thumbnails.now(await browsers.resolve(caller, params.id, 'watch'))),
    ),

    route(listThumbnails, async ({ caller, params, query }) =>
      thumbnails.list((await browsers.resolve(caller, params.id, 'watch')).id, query),
    ),

    route(getEntryThumbnail, async ({ caller, params }) => {
      const browser = await browsers.resolve(caller, params.id, 'watch');
      const isEntryId = /^\d{1,15}$/.test(params.entry);
      return picture(isEntryId ? await thumbnails.ofEntry(browser.id, Number(params.entry)) : undefined);
    }),
  ];
}
