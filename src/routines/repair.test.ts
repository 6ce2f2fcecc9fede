import { expect, test } from 'vitest';
import { planResume } from './repair.ts';

const click = (name, result = {}) => ({ action: 'click', locator: { role: 'button', name }, result });
const type = (name, value) => ({ action: 'type', locator: { role: 'textbox', name }, value, result: {} });
const FILED = { navigated: true, url: 'https://a.example/tickets/1' };
const routine = {
  version: 1,
  name: 'task',
  params: { subject: { default: 'Jam' } },
  steps: [type('Subject', '{{subject}}'), click('Create', FILED), click('Close')],
};

const resume = (step, byHand, options = {}, acted = false) =>
  planResume(
    { routine, progress: { step, tabs: {}, outputs: [], acted }, values: { subject: 'Toner' }, byHand },
    options,
  );

test.for([
  ['nothing', 0, [], 0],
  ['the step', 0, [type('Title', 'Toner')], 1],
  ['other text', 0, [type('Search', 'help')], 0],
  ['the step and the next', 0, [type('Title', 'Toner'), click('Create', FILED)], 2],
  ['a click that led nowhere', 1, [click('Accept cookies')], 1],
  ['Enter, to the same effect', 1, [{ action: 'press', value: 'Enter', result: FILED }], 2],
  ['a visit to such a page', 1, [{ action: 'navigate', value: FILED.url, result: FILED }], 1],
])('a run resumes at the right step after %s by hand', ([, step, byHand, next]) =>
  expect(resume(step, byHand).progress.step).toBe(next),
);

test('a step that may have taken effect is neither repeated nor skipped unless the caller says which', () => {
  expect(() => resume(1, [], {}, true)).toThrow('may have taken effect');
  expect(resume(1, [], { from: 2 }, true).progress.step).toBe(1);
});

test('a saved repair keeps its parameters, and includes the steps that led up to it', () => {
  const { routine: kept, progress } = resume(0, [click('More'), type('Title', 'Toner')], { keep: true });
  expect(kept.steps).toEqual([click('More'), type('Title', '{{subject}}'), ...routine.steps.slice(1)]);
  expect(progress.step).toBe(2);
});
