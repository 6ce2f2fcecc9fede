import { createHash } from 'node:crypto';

const FORMS = {
  short: { faults: 12, browsers: 2, outages: 1, cycles: 5, navigations: 40 },
  full: { faults: 200, browsers: 4, outages: 4, cycles: 50, navigations: 2000 },
};

const { FAULTS_FORM: name = 'short', FAULTS_SEED: seed = '1', FAULTS_COUNT: count } = process.env;
if (!(name in FORMS)) throw new Error(`FAULTS_FORM is "${name}". Use "short" or "full".`);
if (count && !/^[1-9]\d*$/.test(count)) throw new Error(`FAULTS_COUNT is "${count}". Use a whole number from 1.`);

export const FORM = { ...FORMS[name], ...(count && { faults: Number(count) }), clients: 8, full: name === 'full' };

export function report(title, figures) {
  console.log(`${title} (FAULTS_FORM=${name} FAULTS_SEED=${seed}): ${JSON.stringify(figures)}`);
}

/** Choices that follow from the seed. Each user has a stream of its own, so that timing changes nobody's choices. */
export function choicesOf(user) {
  let drawn = 0;
  const below = (limit) => createHash('sha256').update(`${seed}/${user}/${drawn++}`).digest().readUInt32BE() % limit;
  return {
    below,
    pick: (items) => items[below(items.length)],
    shuffled: (items) =>
      items
        .map((item) => ({ item, place: below(2 ** 32) }))
        .sort((a, b) => a.place - b.place)
        .map(({ item }) => item),
  };
}
