// Stands in for the hub, which would take minutes to start in an emulator. The runtime is the real one.
import { writeFileSync } from 'node:fs';
import { createLocalRuntime } from '/opt/wheelhouse/dist/runtimes/local/local-runtime.js';

const data_dir = '/var/lib/wheelhouse';
const browser = { browser_type: 'chromium', executable_path: '/bin/true', max_memory: 300 * 2 ** 20, max_cpus: 0.5 };
const runtime = createLocalRuntime({ settings: { data_dir, isolation: 'sandbox', browser }, logger: console });

if (await runtime.isAlive('br_a')) await runtime.adopt('br_a');
else await runtime.start({ browserId: 'br_a', generation: 1, browserType: 'chromium', caCertificates: [] });
writeFileSync(`${data_dir}/ready`, '');
