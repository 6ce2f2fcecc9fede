import { expect, onTestFinished, test } from 'vitest';
import { echoOver, startApp, startExpose } from '../../harness/expose.ts';
import { startHub } from '../../harness/hub.ts';
import { temporaryDatabase } from '../../harness/temporary.ts';

test("a port that is exposed through either replica serves the browser, whichever carries the browser's traffic", async () => {
  const policy = [{ tool: 'browser_evaluate', decision: 'allow' }];
  const settings = { database_url: await temporaryDatabase(), policy };
  const first = await startHub({ settings });
  onTestFinished(() => first.close());
  const second = await startHub({ settings, dataDir: first.dataDir });
  onTestFinished(() => second.close({ leaveRunning: true }));
  const agent = await first.connect();
  const evaluate = (source) => agent.ok('browser_evaluate', { function: source });

  for (const [through, other] of [
    [second, first],
    [first, second],
  ]) {
    const app = await startApp('App', { paths: { '/pay': () => command.stop('SIGKILL') } });
    const url = `http://localhost:${app.port}/`;
    const replaced = await startExpose(other, [app.port]).connected();
    expect((await startExpose(through, [app.port]).ended).output).toContain('already exposed');
    const command = await startExpose(through, [app.port, '--replace']).connected();
    expect(await replaced.ended).toMatchObject({ code: 1 });

    expect(await agent.ok('browser_navigate', { url })).toContain('App as');
    expect(await evaluate(echoOver(url.replace('http', 'ws')))).toContain('App heard hello');
    expect(await evaluate("() => fetch('/pay').then((reply) => reply.text())")).toContain('may have received');

    await startExpose(through, [app.port]).connected();
    app.close();
    expect(await agent.fails('browser_navigate', { url })).toContain('nothing listens on that port');
  }
});
