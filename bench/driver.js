import { setTimeout as sleep } from 'node:timers/promises';

const MAX_LOOKS = 4;
const MAX_WAITS = 12;
/** A contender that can search a page falls back on a snapshot after this many looks. */
const SEARCHES = 2;

/**
 * The one way in which every contender is driven. It acts only on refs that a reply has shown, and looks at the page
 * only when the replies since the last change of page lack what it needs next.
 *
 * It searches a page only for words that the task gave or an earlier reply has shown. An `informed` contender knows
 * every label in advance.
 *
 * A target is `{role, name}`, where `name` is a pattern for the start of the name. `words` is what to search for if
 * that is not `name`, and `beside` what to wait for if those words are not drawn; the task names one that is `given`.
 * A step that `loads` a page or `redraws` it makes earlier replies void; one that `fetches` is answered late.
 *
 * A wait that runs out fails the task, unless its target is `slow` or the driver `patient`. It is then made again.
 */
export function createDriver(session, { patient = false } = {}) {
  let replies = [];
  let queued = [];
  let answerIsLate = false;
  let slidesUntil = 0;

  /** `looking` lets a contender that can add a look to an action do so. */
  async function send(looking) {
    if (queued.length === 0) return;
    const steps = queued;
    queued = [];
    if (slidesUntil > Date.now() && steps.some(({ action }) => action === 'click'))
      await sleep(slidesUntil - Date.now());
    replies.push(...(await session.act(steps, looking)));
  }

  async function wait(need, tries = patient || need.slow ? MAX_WAITS : 1) {
    try {
      return await session.wait(need.beside ?? need.words);
    } catch (error) {
      if (tries === 1) throw error;
      return wait(need, tries - 1);
    }
  }

  async function obtain(need, extract) {
    const known = () => replies.map(extract).findLast(Boolean);
    if (!known()) await send({ ...need, late: answerIsLate });
    for (let looks = 0; !known(); looks++) {
      if (looks === MAX_LOOKS)
        throw new Error(`Never saw "${need.words}". Last reply: ${replies.at(-1)?.slice(0, 600)}`);
      if (looks > 0 || (answerIsLate && !session.waitsByItself)) replies.push(await wait(need));
      if (known()) break;
      if (session.voidsRefs?.(need, looks < SEARCHES)) replies = [];
      // A look fails when the page is replaced under it. It still counts, and is made again.
      replies.push(await session.look(need, looks < SEARCHES).catch((error) => error.message));
    }
    answerIsLate = false;
    return known();
  }

  function refOf({ role, name, words = name, beside, given, takesFile, slow }, many = false) {
    const pattern = session.refPattern(role, name);
    const canName = session.informed || given || session.transcript.some(({ text }) => text.includes(words));
    return obtain(
      { kind: 'control', role, words, beside, takesFile, slow, survey: many || !name || !canName },
      (text) => pattern.exec(text)?.[1],
    );
  }

  function queue(step, { loads = false, redraws = false, fetches = false }) {
    queued.push({ ...step, loads, redraws });
    if (loads || redraws) replies = [];
    answerIsLate = fetches;
  }

  return {
    open: (url) => queue({ action: 'open', url }, { loads: true }),
    click: async (target, effects = {}) => queue({ action: 'click', ref: await refOf(target) }, effects),
    async fill(targets, effects = {}) {
      const fields = [];
      for (const target of targets) fields.push({ ...target, ref: await refOf(target, targets.length > 2) });
      queue({ action: 'fill', fields }, effects);
    },
    /** Gives `file`, a `{name, bytes}`, to a file input that the page dresses up with the words `beside`. */
    async upload(target, file) {
      queue({ action: 'upload', ref: await refOf({ ...target, takesFile: true }), file, beside: target.beside }, {});
    },
    /** One fact: the first group of `pattern`, which stands next to `words`. */
    read: (words, pattern) => obtain({ kind: 'fact', words }, (text) => pattern.exec(text)?.[1]),
    /** A message that only tells that a step has worked. It is sought by `words`, which a failed search may repeat. */
    notice: (words, whole) => obtain({ kind: 'fact', words }, (text) => text.includes(whole)),
    /** What `extract` makes of the text of the whole page, which has `words` in it. */
    readAll: (words, extract) => obtain({ kind: 'text', words }, extract),
    /** A panel has begun to slide. A contender that waits for no target to be still and uncovered clicks only after it. */
    async slides(ms) {
      if (!session.clicksAtOnce) return;
      await send();
      slidesUntil = Date.now() + ms;
    },
    see: refOf,
    finish: () => send(),
  };
}
