import { expect, test } from 'vitest';
import { callWalker, keepCallsInOrder } from './walker-calls.ts';

/** A session whose page answers each `Runtime.evaluate` with what `answer` makes of its expression. */
function documentWith(answer) {
  const sent = [];
  const cdp = {
    async send(method, { expression } = {}) {
      sent.push(expression ?? method);
      return { result: { value: expression && JSON.stringify(await answer(expression)) } };
    },
  };
  keepCallsInOrder(cdp);
  return { sent, document: { key: 1, uniqueId: 'one', cdp } };
}

const echo = (expression) => JSON.parse(/,(.*)\)$/.exec(expression)[1]).map(([name]) => ({ value: name }));

test('questions that are asked together share a message, and each gets its own answer', async () => {
  const { sent, document } = documentWith(echo);
  const afterAnAwait = Promise.resolve().then(() => callWalker(document, ['b', []]));
  expect(await Promise.all([callWalker(document, ['a', []]), afterAnAwait])).toEqual([{ value: 'a' }, { value: 'b' }]);
  expect(sent).toHaveLength(1);
});

test('neither a command nor a question to another document overtakes a question', async () => {
  const { sent, document } = documentWith(echo);
  await Promise.all([
    callWalker(document, ['first', []]),
    document.cdp.send('Input.insertText'),
    callWalker(document, ['third', []]),
    callWalker({ ...document, key: 2 }, ['fourth', []]),
  ]);
  expect(sent.map((text) => /first|Input|third|fourth/.exec(text)[0])).toEqual(['first', 'Input', 'third', 'fourth']);
});

test('an answer that comes later holds up no other', async () => {
  let finish;
  const slow = new Promise((resolve) => {
    finish = resolve;
  });
  const { document } = documentWith((text) => (text.endsWith('answerTo(7)') ? slow : [{ later: 7 }, { value: 2 }]));
  const [first, second] = [callWalker(document, ['slow', []]), callWalker(document, ['quick', []])];
  expect(await second).toEqual({ value: 2 });
  finish({ value: 1 });
  expect(await first).toEqual({ value: 1 });
});

test('a message that fails rejects each of its questions', async () => {
  const { document } = documentWith(() => Promise.reject(new Error('Session closed')));
  const results = await Promise.allSettled(['a', 'b'].map((name) => callWalker(document, [name, []])));
  expect(results.map(({ reason }) => reason.message)).toEqual(['Session closed', 'Session closed']);
});
