/** JSON in pieces: punctuation and numbers at even places, and at odd places the strings, not yet quoted. */
export type JsonPieces = string[];

type Fields = Record<string, unknown>;

/**
 * Runs in the page; it is serialized, so it can use nothing outside itself. Pages replace `JSON`, `Array.from` and the
 * like, and add `toJSON` to prototypes, so it uses only syntax and calls no built-in. It must also pass V8's check for
 * side effects.
 */
export function writeJsonPieces(root: unknown, keysOf: (object: object) => string[]): JsonPieces {
  const pieces = [''];
  const ancestors: unknown[] = [];
  const write = (syntax: string) => {
    pieces[pieces.length - 1] += syntax;
  };
  const writeString = (text: string) => {
    pieces[pieces.length] = text;
    pieces[pieces.length] = '';
  };
  const isSkipped = (value: unknown) => value === undefined || typeof value === 'function';
  const has = (keys: string[], wanted: string) => {
    for (let index = 0; index < keys.length; index++) if (keys[index] === wanted) return true;
    return false;
  };

  /** What stands for an object that JSON has no form for. */
  function labelOf(value: Fields, keys: string[]): string | undefined {
    if (typeof value.cloneNode === 'function') return `<${value.localName ?? value.nodeName}>`;
    const isError = typeof value.message === 'string' && ('stack' in value || 'ABORT_ERR' in value);
    if (isError && !has(keys, 'stack')) return `${value.name}: ${value.message}`;
    return undefined;
  }

  /** The members of an array, a set, a map or one of the DOM's lists. */
  function itemsOf(value: Fields, keys: string[]): ArrayLike<unknown> | undefined {
    const counts = (name: string) => typeof value[name] === 'number' && !has(keys, name);
    const isList = typeof value.item === 'function' || typeof value.slice === 'function' || '0' in value;
    if (counts('length') && isList && typeof value.getItem !== 'function') return value as never;
    if (!counts('size') || typeof value.has !== 'function') return undefined;
    const items: unknown[] = [];
    for (const item of value as unknown as Iterable<unknown>) items[items.length] = item;
    return items;
  }

  function writeFields(value: Fields, keys: string[], depth: number) {
    let separator = '';
    write('{');
    for (let index = 0; index < keys.length; index++) {
      const key = keys[index] as string;
      const field = value[key];
      if (isSkipped(field)) continue;
      write(separator);
      writeString(key);
      write(':');
      writeValue(field, depth);
      separator = ',';
    }
    write('}');
  }

  function writeObject(value: Fields, depth: number) {
    // This comes first because a window of another origin answers little else.
    if (value.window === value) return writeString('[Window]');
    for (let index = 0; index < depth; index++) if (ancestors[index] === value) return writeString('[Circular]');
    ancestors[depth] = value;
    const keys = keysOf(value);
    const label = labelOf(value, keys);
    if (label !== undefined) return writeString(label);
    const items = itemsOf(value, keys);
    if (items) {
      write('[');
      for (let index = 0; index < items.length; index++) {
        if (index > 0) write(',');
        writeValue(items[index], depth + 1);
      }
      return write(']');
    }
    // V8 takes a DOMRect's own toJSON for a side effect.
    if (keys.length === 0 && typeof value.top === 'number' && typeof value.width === 'number') {
      return writeFields(value, ['x', 'y', 'width', 'height', 'top', 'right', 'bottom', 'left'], depth + 1);
    }
    const converts = typeof value.toJSON === 'function' && value.toJSON !== ({} as Fields).toJSON;
    const converted = converts ? (value as { toJSON(): unknown }).toJSON() : value;
    return converted === value ? writeFields(value, keys, depth + 1) : writeValue(converted, depth + 1);
  }

  function writeValue(value: unknown, depth: number): void {
    if (value === null || isSkipped(value)) write('null');
    else if (typeof value === 'object') writeObject(value as Fields, depth);
    else if (typeof value === 'symbol') writeString(`Symbol(${value.description ?? ''})`);
    else if (typeof value === 'number') write(value * 0 === 0 || depth === 0 ? `${value}` : 'null');
    else if (typeof value === 'boolean') write(`${value}`);
    else writeString(`${value}`);
  }

  if (isSkipped(root)) write('undefined');
  else writeValue(root, 0);
  return pieces;
}

export const joinJsonPieces = (pieces: JsonPieces): string =>
  pieces.map((piece, index) => (index % 2 === 0 ? piece : JSON.stringify(piece))).join('');
