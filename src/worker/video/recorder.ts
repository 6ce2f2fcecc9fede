import { WheelhouseError } from '../../base/errors.ts';
import { within } from '../../base/waiting.ts';
import { type ActionOverlay, ALWAYS, type Recording } from '../../protocol/commands/video.ts';
import type { Intent } from '../../protocol/intent.ts';
import type { SessionDeps } from '../session/feature.ts';
import type { Tab } from '../session/tab.ts';
import type { Box, Point } from '../view/page-view.ts';
import { forgetPointer, type MarkedAction, markAction, restingPointer } from './action-marks.ts';
import { createEncoder } from './encoder.ts';
import { card } from './overlays.ts';
import { createScreencast } from './screencast.ts';
import { createTrack, type Track } from './track.ts';

const HUB_ANSWER_MS = 5000;
const PAGE_ANSWER_MS = 1000;

const briefly = <T>(work: Promise<T>, ms: number) => within(work, ms, () => new Error('slow')).catch(() => undefined);

const holds = ({ x, y, width, height }: Box, point: Point) =>
  point.x >= x && point.x <= x + width && point.y >= y && point.y <= y + height;

export type Recorder = ReturnType<typeof createRecorder>;

/** Feeds one screencast to a browser's recordings: an agent's, and the one that is always on. */
export function createRecorder(session: SessionDeps, firstOverlay: ActionOverlay | null) {
  const { context, host, views, guard } = session;
  const encoder = createEncoder(context);
  const tracks = new Map<string, Track>();
  let overlay = firstOverlay;
  /** The action that policy has just allowed. It is marked when its input is sent. */
  let allowed: { tab: Tab; mouse: Point; action: MarkedAction } | undefined;

  const all = () => [...tracks.values()];
  const agentsTrack = () => all().find(({ recording }) => recording.id !== ALWAYS);

  function blank(title: string, description: string): void {
    for (const track of all()) track.blank(card(track.recording, title, description));
  }

  function blankIfPrivate(): void {
    if (host.takeover.mode === 'private') blank('Paused', 'A person has the wheel in private');
  }

  const screencast = createScreencast(session, {
    intervalMs: () => (tracks.size > 0 ? 1000 / Math.max(...all().map(({ recording }) => recording.fps)) : undefined),
    async onFrame(frame) {
      if (frame) await Promise.all(all().map((track) => track.show(frame, restingPointer(track))));
      else blank('Paused', "The browser's own pages are not recorded");
    },
  });

  async function noteAllowed(tab: Tab, { sentence, target, incidentalRead }: Intent): Promise<void> {
    const track = agentsTrack();
    if (!track || !(overlay || track.recording.cursor) || incidentalRead) return;
    const action: MarkedAction = { sentence: host.masker.mask(sentence) };
    if (target?.box && !tab.dialog) {
      // The target may just have been scrolled into view.
      const measured = briefly(views.of(tab.page).call('viewport'), PAGE_ANSWER_MS);
      const [viewport] = await Promise.all([measured, briefly(screencast.catchUp(), PAGE_ANSWER_MS)]);
      if (viewport) {
        const box = { ...target.box, x: target.box.x - viewport.x, y: target.box.y - viewport.y };
        action.target = { box, viewport, point: { x: box.x + box.width / 2, y: box.y + box.height / 2 } };
      }
    }
    allowed = { tab, mouse: tab.mouse, action };
  }

  function markAllowed(): void {
    const [track, marked] = [agentsTrack(), allowed];
    allowed = undefined;
    if (!track || !marked) return;
    // By then a click has said which point of its target it aims at.
    queueMicrotask(() => {
      const { tab, mouse, action } = marked;
      if (action.target && tab.mouse !== mouse && holds(action.target.box, tab.mouse)) action.target.point = tab.mouse;
      markAction(track, action, overlay);
    });
  }

  async function end(ending: Track[], withLastFrame: boolean): Promise<void> {
    if (ending.length === 0) return;
    if (withLastFrame) await screencast.catchUp();
    for (const { recording } of ending) tracks.delete(recording.id);
    if (tracks.size === 0) screencast.restart();
    await briefly(Promise.all(ending.map((track) => track.end({ withLastFrame }))), HUB_ANSWER_MS);
    if (tracks.size === 0) encoder.close();
  }

  async function begin(recordings: Recording[]): Promise<void> {
    if (recordings.length === 0) return;
    const fresh = recordings.map((recording) => createTrack(host, encoder, recording));
    for (const track of fresh) tracks.set(track.recording.id, track);
    blankIfPrivate();
    await screencast.catchUp();
    if (!(await Promise.all(fresh.map((track) => track.written()))).includes(false)) return;
    throw new WheelhouseError('unavailable', 'The browser could not encode video.', {
      next: 'Read `wheelhouse browser logs`. Video needs a Chromium that can encode VP9.',
    });
  }

  guard.onAuthorized(noteAllowed);
  guard.onInput(markAllowed);
  guard.onRead(() => {
    allowed = undefined;
  });
  const stopFollowing = host.takeover.onChange(blankIfPrivate);
  context.once('close', () => {
    stopFollowing();
    void end(all(), false);
  });
  session.beforeClose(() => end(all(), true));

  return {
    async set(recordings: Recording[]): Promise<void> {
      const wanted = new Set(recordings.map(({ id }) => id));
      const unwanted = all().filter(({ recording }) => !wanted.has(recording.id));
      await end(unwanted, true);
      await begin(recordings.filter(({ id }) => !tracks.has(id)));
    },

    setOverlay(next: ActionOverlay | null): void {
      overlay = next;
      const track = agentsTrack();
      if (track && (next ? next.cursor === 'none' : !track.recording.cursor)) forgetPointer(track);
    },

    /** False if nothing is being recorded. */
    async addChapter(title: string, description: string, holdMs: number): Promise<boolean> {
      await screencast.catchUp();
      for (const track of all()) {
        track.insert([{ overlay: card(track.recording, title, description), blur: true, holdMs, chapter: title }]);
      }
      return tracks.size > 0;
    },
  };
}
