const WINDOW_MS = 60_000;

/** Counts uses by the minute. Only a minute's first refusal is worth telling, or a flood would fill the journal. */
export function createAllowance(perMinute: number): () => 'allowed' | 'first refused' | 'refused' {
  let resetsAt = 0;
  let begun = 0;
  return () => {
    if (Date.now() >= resetsAt) {
      resetsAt = Date.now() + WINDOW_MS;
      begun = 0;
    }
    begun += 1;
    if (begun <= perMinute) return 'allowed';
    return begun === perMinute + 1 ? 'first refused' : 'refused';
  };
}
