import { checkPrivateTyping, readScreenCover } from '../../protocol/commands/takeover.ts';
import { handle } from '../call.ts';
import type { Feature } from '../session/feature.ts';
import { keepWalkersBriefed } from './briefing.ts';
import { followSecrets } from './following.ts';
import { screenCoverOf } from './screen-cover.ts';

/** Tells pages of their secrets, and tells the hub what of the screen shows one all the same. */
export const secretsFeature: Feature = (session) => {
  const { seats, views } = session;
  keepWalkersBriefed(session);
  followSecrets(session);

  return [
    handle(readScreenCover, () => screenCoverOf(session, false)),

    handle(checkPrivateTyping, async (_, call) => {
      views.separation.requireUnexposed(seats.looksAt(call.seat).page, 'person');
      return {};
    }),
  ];
};
