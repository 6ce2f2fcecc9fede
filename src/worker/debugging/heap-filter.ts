import { z } from 'zod';
import { WheelhouseError } from '../../base/errors.ts';
import { shorten } from '../../base/text.ts';
import { MASK } from '../walker/occurrences.ts';

/*
 * A snapshot is one JSON object, too large to hold: a header, flat arrays of numbers for `nodes` and `edges`, and last
 * `strings`, where all of its text is. The numbers pass unchanged, and say meanwhile which strings are names of
 * something and which are only the contents of a value.
 */

const MAX_HEADER_LENGTH = 100_000;
const MAX_CLASSES = 8;
const DETACHED = 2;
const VALUE_TYPES = /string|regexp|number|bigint/;
const NUMBERED_EDGES = /^(element|hidden)$/;
const [ZERO, NINE, COMMA, END_OF_ARRAY] = [48, 57, 44, 93];

const fieldTypes = z.tuple([z.array(z.string())], z.unknown());
const headerSchema = z.object({
  snapshot: z.object({
    meta: z.object({
      node_fields: z.array(z.string()).refine((fields) => fields.slice(0, 4).join() === 'type,name,id,self_size'),
      node_types: fieldTypes,
      edge_fields: z.tuple([z.literal('type'), z.literal('name_or_index')], z.string()),
      edge_types: fieldTypes,
    }),
  }),
});

interface Tally {
  objects: number;
  bytes: number;
}

/** Takes what it can of the text, and says how much that was and what to write for it. */
type Section = (text: string) => { taken: number; output?: string; done: boolean };

const unknownFormat = () =>
  new WheelhouseError('failed_precondition', 'The heap snapshot is cut short, or in a format that cannot be masked.', {
    next: 'Try again. If it fails again, this version of Chromium is not supported.',
  });

/** Passes numbers and punctuation up to the start of an array. Text on the way could not be masked. */
function upTo(key: string): Section {
  const marker = `"${key}":[`;
  return (text) => {
    const at = text.indexOf(marker);
    const open = at < 0 ? /"\w*("?|":)$/.exec(text.slice(-100))?.[0] : '';
    const skipped = text.slice(0, at < 0 ? text.length - (open?.length ?? 0) : at);
    if (/[^\d\s,[\]-]/.test(skipped.replace(/"\w+":/g, ''))) throw unknownFormat();
    return at < 0 ? { taken: skipped.length, done: false } : { taken: at + marker.length, done: true };
  };
}

function rowsOf(width: () => number, onRow: (row: number[]) => void): Section {
  const row: number[] = [];
  let filled = 0;
  let value = 0;
  return (text) => {
    for (let at = 0; at < text.length; at++) {
      const code = text.charCodeAt(at);
      if (code >= ZERO && code <= NINE) value = value * 10 + code - ZERO;
      else if (code === COMMA || code === END_OF_ARRAY) {
        row[filled++] = value;
        value = 0;
        if (filled === width()) {
          onRow(row);
          filled = 0;
        }
        if (code === END_OF_ARRAY) return { taken: at + 1, done: true };
      } else if (code > 32) throw unknownFormat();
    }
    return { taken: text.length, done: false };
  };
}

function stringsOf(replace: (text: string, index: number) => string): Section {
  const next = /\s*(?:(,?)\s*("[^"\\]*(?:\\.[^"\\]*)*")|\]\s*\})/y;
  let index = 0;
  return (text) => {
    let output = '';
    for (next.lastIndex = 0; ; ) {
      const taken = next.lastIndex;
      const [whole, comma, json] = next.exec(text) ?? [];
      if (whole === undefined) return { taken, output, done: false };
      if (json === undefined) return { taken: next.lastIndex, output: output + whole, done: true };
      // Not with JSON.parse's own error, which would quote it.
      const original = parsed(json);
      const kept = replace(String(original), index++);
      output += `${comma}\n${kept === original ? json : asAscii(JSON.stringify(kept))}`;
    }
  };
}

/** V8 writes only ASCII, and readers that take a file in blocks rely on that. */
const asAscii = (json: string) =>
  json.replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);

function parsed(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    throw unknownFormat();
  }
}

/** Rewrites the strings of a V8 heap snapshot as its chunks arrive, and counts its objects. */
export function createHeapFilter(options: { withholdStrings: boolean; mask(text: string): string }) {
  let meta: z.infer<typeof headerSchema>['snapshot']['meta'] | undefined;
  let kinds: { label: string | undefined; isValue: boolean }[] = [];
  let namedEdges: boolean[] = [];
  let detachedAt = -1;
  const names = new Set<number>();
  /** By a class's name or, until that has arrived, by its index. */
  const tallies = new Map<string | number, Tally>();
  const total = { objects: 0, bytes: 0, detachedNodes: 0 };

  function tally(key: string | number, objects: number, bytes: number): void {
    const sum = tallies.get(key) ?? { objects: 0, bytes: 0 };
    sum.objects += objects;
    sum.bytes += bytes;
    tallies.set(key, sum);
  }

  const header: Section = (text) => {
    const at = text.search(/,\s*"nodes":\[/);
    if (at < 0 && text.length > MAX_HEADER_LENGTH) throw unknownFormat();
    if (at < 0) return { taken: 0, done: false };
    meta = headerSchema.safeParse(parsed(`${text.slice(0, at)}}`)).data?.snapshot.meta;
    if (!meta) throw unknownFormat();
    kinds = meta.node_types[0].map((type) => ({
      label: /^(object|native)$/.test(type) ? undefined : `(${type.replace(/.* string$/, 'string')})`,
      isValue: VALUE_TYPES.test(type),
    }));
    namedEdges = meta.edge_types[0].map((type) => !NUMBERED_EDGES.test(type));
    detachedAt = meta.node_fields.indexOf('detachedness');
    return { taken: at, done: true };
  };

  function onNode(row: number[]): void {
    const [type = 0, name = 0, , size = 0] = row;
    const kind = kinds[type];
    if (!kind) throw unknownFormat();
    if (options.withholdStrings && !kind.isValue) names.add(name);
    tally(kind.label ?? name, 1, size);
    total.objects += 1;
    total.bytes += size;
    if (row[detachedAt] === DETACHED) total.detachedNodes += 1;
  }

  function onEdge([type = 0, name = 0]: number[]): void {
    if (options.withholdStrings && namedEdges[type]) names.add(name);
  }

  function onString(text: string, index: number): string {
    const kept = options.withholdStrings && !names.has(index) ? MASK : options.mask(text);
    const sum = tallies.get(index);
    tallies.delete(index);
    // An element is named with its attributes.
    if (sum) tally(shorten(kept.replace(/^((?:Detached )?<[^\s>]+).*/s, '$1>'), 60), sum.objects, sum.bytes);
    return kept;
  }

  const sections = [
    header,
    upTo('nodes'),
    rowsOf(() => meta?.node_fields.length ?? 0, onNode),
    upTo('edges'),
    rowsOf(() => meta?.edge_fields.length ?? 0, onEdge),
    upTo('strings'),
    stringsOf(onString),
  ];
  let unread = '';

  return {
    /** Returns what may be written of the snapshot so far. */
    push(chunk: string): string {
      let written = '';
      unread += chunk;
      for (let section = sections[0]; section; section = sections[0]) {
        const { taken, output = unread.slice(0, taken), done } = section(unread);
        written += output;
        unread = unread.slice(taken);
        if (!done) break;
        sections.shift();
      }
      return written;
    },

    requireEnd(): void {
      if (sections.length > 0 || unread.trim() !== '') throw unknownFormat();
    },

    summary: () => ({
      ...total,
      largest: [...tallies]
        .map(([name, sum]) => ({ name: String(name), ...sum }))
        // These are the browser's own, and no page can do anything about them.
        .filter(({ name }) => !/^\((code|hidden|object shape|synthetic)\)|^system |::|^InternalNode$/.test(name))
        .sort((one, other) => other.bytes - one.bytes)
        .slice(0, MAX_CLASSES),
    }),
  };
}
