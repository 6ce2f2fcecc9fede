import type { z } from 'zod';
import { messageOf } from '../../base/errors.ts';
import type { WorkerHost } from '../call.ts';

/** One encrypted JSON file in the profile. Neither method throws: a browser must start, and a call must be answered. */
export interface ProfileFile<Content> {
  /** Undefined if there is none, or if it is damaged. */
  read(): Content | undefined;
  /** Does nothing if the file holds this already. */
  write(content: Content): void;
}

export function profileFile<Content>(host: WorkerHost, name: string, schema: z.ZodType<Content>): ProfileFile<Content> {
  let written: string | undefined;
  return {
    read() {
      try {
        const text = host.sealedFiles.read(name);
        return text === undefined ? undefined : schema.parse(JSON.parse(text));
      } catch {
        // The parser's message would quote the file.
        host.log(`The saved ${name} could not be read.`);
        return undefined;
      }
    },
    write(content) {
      const text = JSON.stringify(content);
      if (text === written) return;
      try {
        host.sealedFiles.write(name, text);
        written = text;
      } catch (error) {
        host.log(`The ${name} could not be saved: ${messageOf(error)}`);
      }
    },
  };
}
