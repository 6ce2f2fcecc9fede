import { unzipSync } from 'fflate';

export const traceNameIn = (reply) => /trace-[\w-]+\.zip/.exec(reply)[0];

export const eventsIn = (zip) =>
  String(Buffer.from(unzipSync(zip)['trace.trace']))
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

/** Every file of the archive, as text. */
export const textOf = (zip) => String(Buffer.concat(Object.values(unzipSync(zip))));
