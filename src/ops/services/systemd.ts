import type { ServiceSettings } from '../../config/sections/ops.ts';
import { runProgram } from '../run-program.ts';
import { connectToSystemd } from './dbus-manager.ts';
import type { ServiceManager } from './service-manager.ts';
import { createSystemctlManager } from './systemctl-manager.ts';

/**
 * systemd over D-Bus, or through systemctl when the bus is out of reach. Each operation connects anew, which costs
 * a few milliseconds and leaves no connection to go stale. One that reached the bus is never tried a second way.
 */
export function createSystemd(manager: ServiceSettings['manager']): ServiceManager {
  const systemctl = createSystemctlManager(manager, runProgram);

  async function reach<T>(work: (systemd: ServiceManager) => Promise<T>): Promise<T> {
    const bus = await connectToSystemd(manager);
    try {
      return await work(bus ?? systemctl);
    } finally {
      bus?.close();
    }
  }

  return {
    names: (...args) => reach((systemd) => systemd.names(...args)),
    show: (...args) => reach((systemd) => systemd.show(...args)),
    runJob: (...args) => reach((systemd) => systemd.runJob(...args)),
    setEnabled: (...args) => reach((systemd) => systemd.setEnabled(...args)),
  };
}
