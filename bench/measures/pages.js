import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { withContender, withDefaults } from '../contenders/contenders.js';
import { createDriver } from '../driver.js';
import { calm, timed } from '../machine.js';
import { TASKS } from '../tasks.js';

const BUTTON = { role: 'button', name: 'Load quote' };

/** Times `work`, and counts the calls that it made and the tokens of their replies. */
async function observe({ trace }, session, work) {
  await calm();
  session.transcript.length = 0;
  const ms = await timed(work).finally(() => trace(session.transcript));
  const replies = session.transcript.map(({ text }) => text);
  if (replies.length === 0) return { ms };
  return { ms, calls: replies.length, tokens: replies.reduce((total, text) => total + countTokens(text), 0) };
}

export async function measureTasks(bench) {
  const { site } = bench.world;
  await bench.each(bench.contenders, (name) =>
    withContender(name, bench.world, async (session) => {
      for (let round = 0; round < bench.repeats(3); round++) {
        await bench.each(
          bench.tasks,
          async (task) => {
            const run = await site.beginTask(task);
            const figures = await observe(bench, session, async () => {
              if (!(await TASKS[task](createDriver(session), site, run)))
                throw new Error('The site does not confirm it.');
            });
            bench.record(task, name, { ...figures, ms: figures.ms - run.serverMs });
          },
          name,
        );
      }
    }),
  );
}

export async function measureFetch(bench) {
  const { site } = bench.world;
  await bench.each(withDefaults(bench.contenders), (name) =>
    withContender(name, bench.world, async (session) => {
      for (let round = 0; round < bench.repeats(5); round++) {
        const run = site.beginRun();
        const driver = createDriver(session);
        driver.open(site.url('/buttons'));
        await driver.see(BUTTON);
        const figures = await observe(bench, session, async () => {
          await driver.click(BUTTON, { fetches: true });
          if ((await driver.read('Quote', /Quote (\d{6})/)) !== run.code) throw new Error('The wrong quote was read.');
        });
        bench.record('fetch', name, figures);
      }
    }),
  );
}

export async function measureHugePage(bench) {
  // Raw CDP would fetch the whole accessibility tree, which is no floor here.
  const servers = withDefaults(bench.contenders).filter((name) => name !== 'raw-cdp');
  await bench.each(servers, (name) =>
    withContender(name, bench.world, async (session) => {
      for (let round = 0; round < bench.repeats(3); round++) {
        const driver = createDriver(session);
        driver.open(bench.world.site.url('/huge'));
        bench.record(
          'huge',
          name,
          await observe(bench, session, () => driver.see({ role: 'textbox', name: 'Filter' })),
        );
        driver.open(bench.world.site.url('/hello'));
        await driver.finish();
      }
    }),
  );
}
