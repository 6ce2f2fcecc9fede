import { checkPrivateTyping, readScreenCover } from '../../protocol/commands/takeover.ts';
import { handle } from '../call.ts';
import type { Feature } from '../session/feature.ts';
import { followSecrets } from './forwarded-secrets.ts';
import { screenCoverOf } from './screen-cover.ts';
import { keepWalkersUpdated } from './walker-updates.ts';

/** Tells pages which secrets to hide, and tells the hub where the screen still shows one. */
export const secretsFeature: Feature = (session) => {
  const { seats, views } = session;
  keepWalkersUpdated(session);
  followSecrets(session);

  return [
    handle(readScreenCover, () => screenCoverOf(session, false)),

    handle(checkPrivateTyping, async (_, call) => {
      views.separation.requireUnexposed(seats.looksAt(call.seat).page, 'person');
      return {};
    }),
  ];
};
