import pino from 'pino';

export type Logger = pino.Logger;

const SECRET_KEYS = ['password', 'token', 'secret', 'authorization', 'cookie'];

/** JSON lines on stderr: stdout belongs to a command's output and to MCP over stdio. */
export function createLogger(level: string, destination: pino.DestinationStream = process.stderr): Logger {
  return pino(
    {
      level,
      base: undefined,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
      redact: SECRET_KEYS.flatMap((key) => [key, `*.${key}`]),
    },
    destination,
  );
}
