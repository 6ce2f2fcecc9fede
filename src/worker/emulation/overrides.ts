// The CDP commands that an emulation comes to.
import { NETWORK_PRESETS } from '../../protocol/commands/emulation.ts';
import type { WorkerSpec } from '../../protocol/launch.ts';
import { TOOLBAR_HEIGHT } from '../../protocol/screen-cover.ts';
import type { Emulation } from '../session/emulation.ts';
import { findDevice, userAgentOverride } from './devices.ts';

export const SET_TOUCH = 'Emulation.setTouchEmulationEnabled';
const TOUCH_POINTS = 5;

/** The parameters of `Emulation.setDeviceMetricsOverride`. A device is drawn small enough for the screen to show all of it. */
export function metricsOf({ device: name, viewport }: Emulation, spec: WorkerSpec) {
  const device = name ? findDevice(name) : undefined;
  if (!device) return viewport ? { ...viewport, deviceScaleFactor: 0, mobile: false, scale: 1 } : undefined;
  const { deviceScaleFactor, isMobile } = device;
  const size = viewport ?? device.viewport;
  const isLandscape = size.width > size.height;
  const sides = Object.values((!viewport && device.screen) || size).sort((a, b) => (isLandscape ? b - a : a - b));
  const fit = Math.min(1, spec.width / size.width, (spec.height - TOOLBAR_HEIGHT) / size.height);
  const turned = { type: 'landscapePrimary', angle: isMobile ? 90 : 0 } as const;
  return {
    ...size,
    deviceScaleFactor,
    mobile: isMobile,
    screenWidth: sides[0],
    screenHeight: sides[1],
    screenOrientation: isLandscape ? turned : ({ type: 'portraitPrimary', angle: 0 } as const),
    scale: spec.headless ? 1 : fit,
  };
}

/** For each session of a tab: the commands for whatever `emulation` mentions, be it to switch it on or off. */
export function overridesOf(emulation: Emulation, isOffline: boolean): [method: string, params: object][] {
  const { device: name, network, cpuSlowdown, bypassServiceWorkers } = emulation;
  const commands: [string, object][] = [];
  if (name !== undefined) {
    const device = name ? findDevice(name) : undefined;
    commands.push(
      ['Emulation.setUserAgentOverride', device ? userAgentOverride(device) : { userAgent: '' }],
      [SET_TOUCH, { enabled: device?.hasTouch ?? false, maxTouchPoints: TOUCH_POINTS }],
      // A phone's scrollbars take no room, and fade. They would be in one screenshot and not in the next.
      ['Emulation.setScrollbarsHidden', { hidden: device?.isMobile ?? false }],
    );
  }
  // Chromium keeps one set of network conditions, so a speed would end the outage.
  if (network !== undefined && !isOffline) {
    const matchedNetworkConditions = network === 'none' ? [] : [{ urlPattern: '', ...NETWORK_PRESETS[network] }];
    commands.push(['Network.emulateNetworkConditionsByRule', { offline: false, matchedNetworkConditions }]);
  }
  if (cpuSlowdown !== undefined) commands.push(['Emulation.setCPUThrottlingRate', { rate: cpuSlowdown }]);
  if (bypassServiceWorkers !== undefined) {
    commands.push(['Network.setBypassServiceWorker', { bypass: bypassServiceWorkers }]);
  }
  return commands;
}

/** Without what is as the browser has it anyway. */
export function inForce({ device, viewport, network, cpuSlowdown, bypassServiceWorkers }: Emulation) {
  return {
    ...(device && { device }),
    ...(viewport && { viewport }),
    ...(network && network !== 'none' && { network }),
    ...(cpuSlowdown !== undefined && cpuSlowdown > 1 && { cpuSlowdown }),
    ...(bypassServiceWorkers && { bypassServiceWorkers }),
  };
}
