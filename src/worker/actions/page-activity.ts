export interface ActivityQuestion {
  /** When the action's first input was sent, in milliseconds since 1970. */
  since: number;
  waitMs: number;
  /** If true, report whether the page is idle now, without waiting for a frame. */
  atOnce?: boolean;
  /** Set by the tracker: resolves to whether the page became idle in time. */
  answer?: Promise<boolean> | boolean;
}

/**
 * Runs in every document's main world before the page's scripts; it is serialized, so it can use nothing outside
 * itself. It tracks short timers and reads of response bodies, which no CDP event shows. It answers an event named
 * `key` once those that an action started have run. It defines no global.
 */
export function trackActivity(key: string): void {
  const SHORT_MS = 500;
  /** Tooltips and menus wait longer than that under a resting mouse. */
  const HOVER_MS = 1000;
  const LOOP_MEMORY_MS = 3000;
  const ROUNDS_OF_A_LOOP = 3;
  const REVEALING = /^(visibility|display|height|max-height|grid-template-rows)$/;
  const { setTimeout: later, clearTimeout: cancel, requestAnimationFrame: onFrame, MessageChannel: Channel } = window;
  const { now } = Date;
  const sourceOf = Function.prototype.toString;

  interface Work {
    startedAt: number;
    /** Tells one timer of the page from another. */
    signature?: string;
    fromInput?: boolean;
    fromItself?: boolean;
    onlyForHover?: boolean;
  }
  const pending = new Map<unknown, Work>();
  const rounds = new Map<string, { startedAt: number; firedAt: number }[]>();
  let pressedAt = 0;
  let running: string | undefined;
  let wake: (() => void) | undefined;
  let asked = { since: 0, restedAt: 0, earlierRestAt: 0 };

  function finish(id: unknown) {
    if (pending.delete(id)) wake?.();
  }

  function wrap<Owner, Name extends keyof Owner>(
    owner: Owner,
    name: Name,
    apply: (original: (...args: unknown[]) => unknown, self: unknown, args: unknown[]) => unknown,
  ) {
    owner[name] = new Proxy(owner[name] as (...args: unknown[]) => unknown, { apply }) as Owner[Name];
  }

  wrap(window, 'setTimeout', (original, self, args) => {
    const [callback, delay, ...rest] = args;
    const limit = /^(mouse|pointer)(over|enter|move)$/.test(window.event?.type ?? '') ? HOVER_MS : SHORT_MS;
    if (typeof callback !== 'function' || Number(delay) > limit) return Reflect.apply(original, self, args);
    const signature = `${Number(delay)} ${sourceOf.call(callback).slice(0, 200)}`;
    const fromInput = window.event instanceof UIEvent && window.event.isTrusted;
    const work = {
      startedAt: now(),
      signature,
      fromInput,
      fromItself: running === signature,
      onlyForHover: Number(delay) > SHORT_MS,
    };
    function fire(this: unknown, ...given: unknown[]) {
      if (rounds.size > 500) rounds.clear();
      const earlier = rounds.get(signature)?.slice(1 - ROUNDS_OF_A_LOOP) ?? [];
      rounds.set(signature, [...earlier, { startedAt: work.startedAt, firedAt: now() }]);
      // All native promise resolvers have the same source text, so it cannot identify a timer.
      running = signature.includes('[native code]') ? undefined : signature;
      try {
        Reflect.apply(callback as () => void, this, given);
      } finally {
        running = undefined;
        finish(id);
      }
    }
    const id = Reflect.apply(original, self, [fire, delay, ...rest]);
    pending.set(id, work);
    return id;
  });
  for (const name of ['clearTimeout', 'clearInterval'] as const) {
    wrap(window, name, (original, self, args) => {
      finish(Number(args[0]));
      return Reflect.apply(original, self, args);
    });
  }
  for (const name of ['json', 'text', 'arrayBuffer', 'blob'] as const) {
    wrap(Response.prototype, name, (original, self, args) => {
      const body = Reflect.apply(original, self, args) as Promise<unknown>;
      pending.set(body, { startedAt: now() });
      return body.finally(() => finish(body));
    });
  }

  /** A timer that also fires between actions, or again and again within one, belongs to a loop of the page's own. */
  function isAwaited(work: Work, since: number): boolean {
    if (work.startedAt < since || work.fromItself || (work.onlyForHover && pressedAt >= since)) return false;
    if (work.fromInput || !work.signature) return true;
    const fired = rounds.get(work.signature) ?? [];
    const firedUnasked = fired.some(
      ({ startedAt, firedAt }) =>
        startedAt < since && firedAt > asked.earlierRestAt && now() - firedAt < LOOP_MEMORY_MS,
    );
    return !firedUnasked && fired.filter(({ startedAt }) => startedAt >= since).length < ROUNDS_OF_A_LOOP;
  }

  function until(ms: number, start: (done: () => void) => void): Promise<void> {
    return new Promise((resolve) => {
      const timer = later(resolve, ms);
      start(() => {
        cancel(timer);
        resolve();
      });
    });
  }

  /** Past the next frame, and so past the observers that it runs. */
  const drawn = () =>
    until(100, (done) =>
      onFrame(() => {
        const { port1, port2 } = new Channel();
        port1.onmessage = () => {
          port1.close();
          done();
        };
        port2.postMessage(0);
      }),
    );

  const reveals = (animation: Animation) =>
    animation instanceof CSSTransition &&
    animation.playState === 'running' &&
    REVEALING.test(animation.transitionProperty) &&
    Number(animation.effect?.getComputedTiming().endTime) <= SHORT_MS;

  async function rest({ since, waitMs }: ActivityQuestion): Promise<boolean> {
    if (asked.since !== since) asked = { since, restedAt: 0, earlierRestAt: asked.restedAt };
    const end = now() + waitMs;
    const busy = () => [...pending.values()].some((work) => isAwaited(work, since));
    const transitions = new WeakSet<Animation>();
    try {
      do {
        while (busy() && now() < end) {
          await until(end - now(), (done) => {
            wake = done;
          });
        }
        await drawn();
        const transition = document.getAnimations().find((one) => reveals(one) && !transitions.has(one));
        if (!transition && !busy()) return true;
        if (!transition) continue;
        transitions.add(transition);
        await until(Math.min(SHORT_MS, end - now()), (done) => transition.finished.then(done, done));
      } while (now() < end);
      return false;
    } finally {
      asked.restedAt = now();
    }
  }

  function notePress() {
    pressedAt = now();
  }
  for (const type of ['pointerdown', 'wheel']) addEventListener(type, notePress, { capture: true, passive: true });

  addEventListener(key, (event) => {
    const question = (event as CustomEvent<ActivityQuestion>).detail;
    const isIdle = () => ![...pending.values()].some((work) => isAwaited(work, question.since));
    question.answer = question.atOnce ? isIdle() : rest(question);
  });
}

/** The expression that queries the tracker. A document without a tracker counts as idle. */
export function activityQuestion(key: string, question: ActivityQuestion): string {
  return `(detail => (dispatchEvent(new CustomEvent(${JSON.stringify(key)}, { detail })), detail.answer ?? true))(${JSON.stringify(question)})`;
}
