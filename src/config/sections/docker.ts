import { z } from 'zod';
import { text, whole } from '../values.ts';

export const dockerSection = z.strictObject({
  host: text
    .regex(/^unix:\/\/./, 'Use an address such as unix:///var/run/docker.sock')
    .optional()
    .describe("The engine's `unix://` address, in place of `DOCKER_HOST` or `unix:///var/run/docker.sock`"),
  image: text.prefault('wheelhouse:local').describe('The image of each browser, built from `deploy/Dockerfile`'),
  sockets_folder: text
    .regex(/^\//, 'Use a path that starts with /')
    .optional()
    .describe("Where the hub keeps browsers' sockets, in place of `sockets` in the data folder"),
  sockets_volume: text
    .regex(/^[a-zA-Z0-9][\w.-]+$/, "Use a volume's name, as `docker volume ls` shows it")
    .optional()
    .describe('The named volume that is mounted on that folder, when the hub itself runs in a container'),
  max_cpus: z.coerce
    .number('Use a number such as 2 or 0.5')
    .min(0.1, 'Use at least 0.1')
    .optional()
    .describe('Processor cores per browser, in place of `browser.max_cpus`'),
  max_pids: whole(200, 1_000_000).prefault(2048).describe('Processes and threads per browser'),
});
