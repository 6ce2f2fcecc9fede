import type { Attachment, Encoded } from './entries.ts';

// The data comes from another sandbox, which must not get to name `Function` or `Worker`.
const CONSTRUCTORS = /^(\w+\d(Clamped)?Array|DataView|Date|RegExp|ImageData|DOM(Point|Rect|Quad|Matrix|Exception)\w*)$/;
const ERRORS = [EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError];

/** The reverse of `encodeValue`. */
export function decodeValue(root: Encoded, attachments: Attachment[]): unknown {
  const objects: unknown[] = [];

  /** Defined and not assigned, since a property may be named `__proto__`. */
  function fill(target: object, pairs: Encoded | undefined): void {
    for (const [name, encoded] of pairs as [string, Encoded][]) {
      const value = decode(encoded);
      Object.defineProperty(target, name, { value, enumerable: true, writable: true, configurable: true });
    }
  }

  function decodeObject([tag, content = null, detail]: Encoded[]): unknown {
    const number = objects.push(undefined) - 1;
    const items = content as Encoded[];
    function keep<T>(object: T): T {
      objects[number] = object;
      return object;
    }

    if (tag === 'object') fill(keep({}), content);
    else if (tag === 'array') fill(keep(new Array(detail)), content);
    else if (tag === 'error') fill(keep(new (ERRORS.find(({ name }) => name === detail) ?? Error)()), content);
    else if (tag === 'boxed') keep(Object(decode(content)));
    else if (tag === 'attachment') keep(attachments[content as number]);
    else if (tag === 'list') {
      const list = keep<unknown[]>([]);
      for (const item of items) list.push(decode(item));
    } else if (tag === 'set') {
      const set = keep(new Set());
      for (const item of items) set.add(decode(item));
    } else if (tag === 'map') {
      const map = keep(new Map());
      for (const [key, value] of items as [Encoded, Encoded][]) map.set(decode(key), decode(value));
    } else if (tag === 'new' && CONSTRUCTORS.test(String(detail))) {
      keep(Reflect.construct(Reflect.get(globalThis, String(detail)), items.map(decode)));
    } else throw new TypeError('The value is of no known type.');
    return objects[number];
  }

  function decode(encoded: Encoded): unknown {
    if (!Array.isArray(encoded)) return encoded;
    const [tag, content] = encoded;
    if (tag === 'undefined') return undefined;
    if (tag === 'number') return Number(content);
    if (tag === 'bigint') return BigInt(String(content));
    return tag === 'again' ? objects[content as number] : decodeObject(encoded);
  }

  return decode(root);
}
