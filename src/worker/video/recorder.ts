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
  const { context, host, tabs, views, guard } = session;
  const encoder = createEncoder(context);
  const tracks = new Map<string, Track>();
  let overlay = firstOverlay;
  /** The action that policy has just allowed. It is marked when its input is sent. */
  let allowed: { tab: Tab; mouse: Point; action: MarkedAction | undefined } | undefined;
  /** If true, the page may show something that no frame does yet. */
  let hasChanged = false;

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

  async function markOf(tab: Tab, { sentence, target }: Intent): Promise<MarkedAction> {
    const action = { sentence: host.masker.mask(sentence) };
    if (!target?.box || tab.dialog) return action;
    const viewport = await briefly(views.of(tab.page).call('viewport'), PAGE_ANSWER_MS);
    if (!viewport) return action;
    const box = { ...target.box, x: target.box.x - viewport.x, y: target.box.y - viewport.y };
    return { ...action, target: { box, viewport, point: { x: box.x + box.width / 2, y: box.y + box.height / 2 } } };
  }

  /** A script's next step would come before the last one's result was captured, so it waits for that. */
  async function beforeStep(tab: Tab, intent: Intent): Promise<void> {
    if (tracks.size === 0 || intent.incidentalRead) return;
    const track = agentsTrack();
    const isMarked = track !== undefined && (overlay !== null || track.recording.cursor);
    // A marked target may just have been scrolled into view.
    const mustCatchUp = hasChanged || (isMarked && intent.target !== undefined);
    hasChanged = false;
    const [action] = await Promise.all([
      isMarked ? markOf(tab, intent) : undefined,
      mustCatchUp && screencast.catchUp(),
    ]);
    allowed = { tab, mouse: tab.mouse, action };
  }

  function endStep(): void {
    hasChanged = true;
    for (const track of all()) track.endStep();
  }

  function onInput(): void {
    hasChanged = true;
    if (!allowed) return;
    const { tab, mouse, action } = allowed;
    const track = agentsTrack();
    allowed = undefined;
    endStep();
    if (!track || !action) return;
    // By then a click has said which point of its target it aims at.
    queueMicrotask(() => {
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

  guard.onAuthorized(beforeStep);
  guard.onInput(onInput);
  let front = tabs.front();
  tabs.onFrontChanged((tab) => {
    if (tab !== front) endStep();
    front = tab;
  });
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
