import type { Logger } from '../base/logger.ts';
import type { Settings } from '../config/settings.ts';
import { createDockerRuntime } from './docker/docker-runtime.ts';
import { createKubernetesRuntime } from './kubernetes/kubernetes-runtime.ts';
import { createLocalRuntime } from './local/local-runtime.ts';
import type { EgressHandler, Runtime } from './runtime.ts';

/** The runtime that the settings name. Without `onEgress`, its sandboxes reach nothing. */
export function createRuntime(
  settings: Settings,
  logger: Logger,
  onEgress: EgressHandler = (_, connection) => connection.destroy(),
): Runtime {
  switch (settings.runtime) {
    case 'local':
      return createLocalRuntime({ settings, logger, onEgress });
    case 'kubernetes':
      return createKubernetesRuntime(settings, onEgress);
    case 'docker':
      return createDockerRuntime(settings, onEgress);
  }
}
