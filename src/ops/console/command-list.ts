import { z } from 'zod';
import type { ConsoleCommand } from '../../protocol/ops-link.ts';

const symfonyListSchema = z.object({
  commands: z.array(
    z.object({
      name: z.string(),
      description: z.string().nullish(),
      usage: z.array(z.string()).optional(),
    }),
  ),
});

/** Reads Symfony's and artisan's JSON, or one name a line as from `manage.py help --commands`. Else undefined. */
export function parseCommandList(stdout: string): ConsoleCommand[] | undefined {
  // PHP prints its warnings to stdout, around the JSON.
  const start = stdout.search(/^\{/m);
  if (start === -1) {
    const names = stdout.split('\n').map((line) => line.trim());
    const commands = names.filter(Boolean).map((name) => ({ name }));
    return commands.length > 0 && names.every((name) => /^[\w:.-]*$/.test(name)) ? commands : undefined;
  }
  try {
    const { commands } = symfonyListSchema.parse(JSON.parse(stdout.slice(start, stdout.lastIndexOf('}') + 1)));
    return commands.map(({ name, description, usage }) => ({
      name,
      description: description || undefined,
      usage: usage?.[0],
    }));
  } catch {
    return undefined;
  }
}
