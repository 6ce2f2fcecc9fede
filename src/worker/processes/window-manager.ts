import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { WorkerSpec } from '../../protocol/launch.ts';
import type { WorkerLog } from '../log.ts';
import type { Launch } from './supervisor.ts';

// The main window fills the screen and follows its size; popups keep a title bar to move and close them by.
// Focus follows the pointer: to focus on a click, openbox holds the click back, and keys typed next overtake it.
// No key or button opens openbox's menu, which would offer programs to run.
const CONFIGURATION = `<?xml version="1.0"?>
<openbox_config xmlns="http://openbox.org/3.4/rc">
  <theme><titleLayout>LC</titleLayout><keepBorder>no</keepBorder><animateIconify>no</animateIconify></theme>
  <desktops><number>1</number></desktops>
  <focus><followMouse>yes</followMouse><focusDelay>0</focusDelay></focus>
  <placement><policy>Smart</policy><center>yes</center></placement>
  <keyboard><keybind key="A-Tab"><action name="NextWindow"/></keybind></keyboard>
  <mouse>
    <context name="Titlebar">
      <mousebind button="Left" action="Press"><action name="Focus"/><action name="Raise"/></mousebind>
      <mousebind button="Left" action="Drag"><action name="Move"/></mousebind>
    </context>
    <context name="Close"><mousebind button="Left" action="Click"><action name="Close"/></mousebind></context>
  </mouse>
  <applications>
    <application role="browser" type="normal"><decor>no</decor><maximized>yes</maximized></application>
    <application role="pop-up"><decor>yes</decor></application>
  </applications>
</openbox_config>
`;

export function launchWindowManager(spec: WorkerSpec, display: string, log: WorkerLog): Launch<void> {
  const file = join(spec.paths.scratch, 'openbox.xml');
  writeFileSync(file, CONFIGURATION);
  const child = spawn('openbox', ['--sm-disable', '--config-file', file, '--startup', 'echo ready'], {
    env: { ...process.env, DISPLAY: display },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const ready = once(child.stdout, 'data').then(() => undefined);
  return { child, ready, lastOutput: log.copy('window manager', child.stderr) };
}
