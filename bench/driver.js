const MAX_LOOKS = 4;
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
 */
export function createDriver(session) {
  let replies = [];
  let queued = [];
  let answerIsLate = false;

  /** `looking` lets a contender that can add a look to an action do so. */
  async function send(looking) {
    if (queued.length === 0) return;
    const steps = queued;
    queued = [];
    replies.push(...(await session.act(steps, looking)));
  }

  async function obtain(need, extract) {
    const known = () => replies.map(extract).findLast(Boolean);
    if (!known()) await send({ ...need, late: answerIsLate });
    for (let looks = 0; !known(); looks++) {
      if (looks === MAX_LOOKS)
        throw new Error(`Never saw "${need.words}". Last reply: ${replies.at(-1)?.slice(0, 600)}`);
      if (looks > 0 || (answerIsLate && !session.waitsByItself))
        replies.push(await session.wait(need.beside ?? need.words));
      if (known()) break;
      if (session.voidsRefs?.(need, looks < SEARCHES)) replies = [];
      // A look fails when the page is replaced under it. It still counts, and is made again.
      replies.push(await session.look(need, looks < SEARCHES).catch((error) => error.message));
    }
    answerIsLate = false;
    return known();
  }

  function refOf({ role, name, words = name, beside, given, takesFile }, many = false) {
    const pattern = session.refPattern(role, name);
    const canName = session.informed || given || session.transcript.some(({ text }) => text.includes(words));
    return obtain(
      { kind: 'control', role, words, beside, takesFile, survey: many || !name || !canName },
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
    /** What `extract` makes of the text of the whole page, which has `words` in it. */
    readAll: (words, extract) => obtain({ kind: 'text', words }, extract),
    see: refOf,
    finish: () => send(),
  };
}
