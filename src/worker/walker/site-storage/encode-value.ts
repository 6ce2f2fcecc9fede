import type { Attachment, Encoded } from './entries.ts';

export class NotExtractable extends Error {}

const PROPERTIES = {
  DOMPoint: ['x', 'y', 'z', 'w'],
  DOMRect: ['x', 'y', 'width', 'height'],
  DOMQuad: ['p1', 'p2', 'p3', 'p4'],
  DOMException: ['message', 'name'],
  RegExp: ['source', 'flags'],
};

/** The arguments with which the value's constructor makes its equal. Throws for a type that no script can make again. */
function constructorArguments(value: object, type: string): unknown[] {
  if (value instanceof Date) return [value.getTime()];
  if (value instanceof DataView) return [value.buffer, value.byteOffset, value.byteLength];
  if (ArrayBuffer.isView(value)) return [value.buffer, value.byteOffset, (value as Uint8Array).length];
  if (value instanceof ImageData) return [value.data, value.width, value.height, { colorSpace: value.colorSpace }];
  if (value instanceof DOMMatrixReadOnly) {
    return [value.is2D ? [value.a, value.b, value.c, value.d, value.e, value.f] : [...value.toFloat64Array()]];
  }
  const names = PROPERTIES[type.replace(/ReadOnly$/, '') as keyof typeof PROPERTIES];
  if (!names) throw new TypeError(`A ${type} cannot be copied.`);
  return names.map((name) => Reflect.get(value, name));
}

/**
 * Turns what the structured clone algorithm made into JSON. Whatever JSON lacks becomes `[tag, ...parts]`. Objects are
 * numbered as they are met, so that one which occurs twice, or within itself, stays one object.
 */
export function encodeValue(root: unknown): { encoded: Encoded; attachments: Attachment[] } {
  const numbers = new Map<object, number>();
  const attachments: Attachment[] = [];
  const pairs = (entries: [unknown, unknown][]) => entries.map((pair) => pair.map(encode));

  function encodeObject(value: object): Encoded {
    const type = Object.prototype.toString.call(value).slice(8, -1);
    if (type === 'Object') return ['object', pairs(Object.entries(value))];
    if (Array.isArray(value)) {
      const keys = Object.keys(value);
      const isPlain = keys.length === value.length && keys.every((key, index) => key === String(index));
      return isPlain ? ['list', value.map(encode)] : ['array', pairs(Object.entries(value)), value.length];
    }
    if (value instanceof Map) return ['map', pairs([...value])];
    if (value instanceof Set) return ['set', [...value].map(encode)];
    if (type === 'Error') {
      const own = Object.getOwnPropertyNames(value).map((name): [string, unknown] => [name, Reflect.get(value, name)]);
      return ['error', pairs(own), (value as Error).name];
    }
    if (['Boolean', 'Number', 'String', 'BigInt'].includes(type)) return ['boxed', encode(value.valueOf())];
    if (type === 'CryptoKey' && !(value as CryptoKey).extractable) throw new NotExtractable();
    if (['ArrayBuffer', 'Blob', 'File', 'CryptoKey'].includes(type)) {
      return ['attachment', attachments.push(value as Attachment) - 1];
    }
    return ['new', constructorArguments(value, type).map(encode), type];
  }

  function encode(value: unknown): Encoded {
    if (value === null || typeof value === 'string' || typeof value === 'boolean') return value;
    if (Object.is(value, -0)) return ['number', '-0'];
    if (typeof value === 'number') return Number.isFinite(value) ? value : ['number', String(value)];
    if (typeof value === 'bigint') return ['bigint', String(value)];
    if (typeof value !== 'object') return ['undefined'];
    const number = numbers.get(value);
    if (number !== undefined) return ['again', number];
    numbers.set(value, numbers.size);
    return encodeObject(value);
  }

  return { encoded: encode(root), attachments };
}
