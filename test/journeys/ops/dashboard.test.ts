import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { startOpsHub } from '../../harness/ops-hub.ts';
import { isRunning, OWN_NAME, startProcess } from '../../harness/processes.ts';
import { rigRefusal, SYMFONY_CONSOLE, startSystemdRig } from '../../harness/rigs.ts';
import { launchChromium, openDashboard, PHONE } from '../dashboard/person.ts';

const MARKUP = '<img src=x onerror=alert(1)>';
const UNITS = {
  'shop-web.service': `[Unit]\nDescription=The shop ${MARKUP}\n[Service]\nExecStart=/bin/sleep 3600\n[Install]\nWantedBy=default.target\n`,
  'shop-migrate.service': '[Unit]\nDescription=Migrations\n[Service]\nType=oneshot\nExecStart=/bin/false\n',
};

let rig;
let ops;
let chrome;

beforeAll(async () => {
  if (!rigRefusal()) rig = await startSystemdRig(UNITS);
  for (const [name, value] of Object.entries(rig?.env ?? {})) vi.stubEnv(name, value);
  const shop = {
    mode: 'local',
    path_console: `php "${SYMFONY_CONSOLE}"`,
    allowed_commands: ['cache:clear', 'app:e*', 'app:fail'],
  };
  ops = await startOpsHub({
    tools: {
      service: { manager: 'user', allowed_units: rig ? ['shop-*'] : [], settle_time: 0 },
      process: { allowed_names: [`${OWN_NAME}*`] },
      console: { shop },
    },
    settings: { policy: [{ tool: 'execute_console_command', target: '/^cache:clear$/', decision: 'ask' }] },
  });
  chrome = await launchChromium();
});
afterAll(async () => {
  await chrome?.close();
  await ops?.close();
  await rig?.stop();
  vi.unstubAllEnvs();
});

async function open(path, options = {}) {
  const person = await openDashboard(chrome, ops.hub, options);
  onTestFinished(async () => {
    await person.close();
    expect(person.problems).toEqual([]);
  });
  await person.page.goto(path);
  return person;
}

/** Checks the page as it stands. With SCREENSHOTS set to a folder, also saves a picture of it there. */
async function inspect({ page, violations }, name) {
  if (process.env.SCREENSHOTS) await page.screenshot({ path: join(process.env.SCREENSHOTS, `ops-${name}.png`) });
  expect(await violations()).toEqual([]);
  expect(await page.evaluate('document.documentElement.scrollWidth <= innerWidth')).toBe(true);
}

test.skipIf(rigRefusal())(
  `an admin controls services from the dashboard (${rigRefusal() ?? 'on the systemd rig'})`,
  async () => {
    const person = await open('/');
    await person.link('Ops').click();
    await person.sees(`The shop ${MARKUP}`);

    await person.choose('Change shop-web.service', 'Start');
    await person.field('Reason').fill('Opening hours');
    await person.confirm('Start');
    await person.sees('shop-web.service is active.');
    await person.confirm('Close');
    expect(await rig.systemctl('is-active', 'shop-web')).toBe('active');
    await person.sees('Active (running)');

    await person.choose('Change shop-migrate.service', 'Start');
    await person.confirm('Start');
    await person.sees('shop-migrate.service failed to start');
    await person.sees('status=1/FAILURE');
    await inspect(person, 'failed-start');
    await person.confirm('Close');
    await person.sees('Failed');
    await inspect(person, 'services');

    expect(await ops.hub.journal({ kind: 'attempt' })).toMatchObject([
      { actor_kind: 'person', account_name: 'owner', details: { reason: 'Opening hours' } },
      { summary: 'Start shop-migrate.service' },
    ]);
    // Once on opening and once after each change: a read is a journal entry, and must not set off another.
    await expect.poll(() => ops.hub.journal({ action: 'service_list_services' })).toHaveLength(3);
  },
);

test('an operator finds a process and signals it, and a refusal leaves the form filled in', async () => {
  await startProcess('-other');
  const { pid } = await startProcess('-worker', { args: [MARKUP, '--token=hunter2'] });
  const label = `${OWN_NAME}-worker (${pid})`;
  const person = await open('/ops/processes', { name: 'operator' });
  await person.sees(`${MARKUP} --token=***`);
  await inspect(person, 'processes');
  await person.field('Name').fill('work');
  await person.button('Filter').click();
  await expect.poll(() => person.button(/^Details of/).count()).toBe(1);

  await person.button(`Details of ${label}`).click();
  await person.sees('/dev/null');
  await inspect(person, 'process');
  await person.confirm('Close');

  await person.button(`Signal ${label}`).click();
  await person.field('Signal').selectOption('KILL');
  await person.confirm('Send');
  await person.sees('The signal KILL is not allowed.');
  await person.field('Signal').selectOption('TERM');
  await person.confirm('Send');
  await person.sees('TERM was sent');
  await expect.poll(() => isRunning(pid)).toBe(false);
});

test('the console runs a command, shows a failure, and waits for an approval', async () => {
  const person = await open('/ops/console', { colorScheme: 'dark' });
  const run = async (command) => {
    await person.field('Command').fill(command);
    await person.field('Command').press('Enter');
  };
  await person.button('Use app:echo of shop').click();
  await person.page.keyboard.type('"<b>bold"\n');
  await person.sees('["<b>bold"]');
  await inspect(person, 'console');
  await run('app:fail');
  await person.sees('The command failed.');
  await run('application:wipe');
  await person.sees('The command application:wipe is not allowed.');

  await run('cache:clear');
  const href = await person.link('Open the request').getAttribute('href');
  await (await ops.hub.signIn()).api('POST', `/api${href}/decision`, { decision: 'approve' });
  await person.sees('Cache cleared.');
});

test('a viewer, on a phone, can read and is offered no change', async () => {
  await startProcess('-worker');
  const person = await open('/ops/processes', { name: 'viewer', ...PHONE });
  await person.button(/^Details of/).waitFor();
  expect(await person.button(/^Signal/).count()).toBe(0);
  await inspect(person, 'phone');
  await person.link('Console').click();
  await person.sees('Clear the cache');
  expect(await person.button('Run').count()).toBe(0);
});
