import type { Frame } from '../../base/frame.ts';
import type { Box } from '../rfb/wire.ts';
import { readLines, type Word } from './ocr.ts';
import { findPatches, type Patch } from './patches.ts';

/** A guess from shape and text alone. */
export interface DetectedControl {
  kind: 'button' | 'field' | 'checkbox';
  /** The text on a button, or beside a field or a checkbox. */
  label: string;
  /** The text in a field. */
  value?: string;
  box: Box;
}

export interface Reading {
  lines: Word[][];
  controls: DetectedControl[];
}

export const centreOf = ({ x, y, width, height }: Box) => ({
  x: x + Math.floor(width / 2),
  y: y + Math.floor(height / 2),
});

function holds(outer: Box, inner: Box): boolean {
  const { x, y } = centreOf(inner);
  return x >= outer.x && x < outer.x + outer.width && y >= outer.y && y < outer.y + outer.height;
}

export const textOf = (words: Word[]) => words.map((word) => word.text).join(' ');

function boxAround(words: Word[]): Box {
  const x = Math.min(...words.map(({ box }) => box.x));
  const y = Math.min(...words.map(({ box }) => box.y));
  const right = Math.max(...words.map(({ box }) => box.x + box.width));
  const bottom = Math.max(...words.map(({ box }) => box.y + box.height));
  return { x, y, width: right - x, height: bottom - y };
}

/** The nearest line of text in the first of `areas` that has any. */
function labelIn(areas: Box[], from: Box, lines: Word[][]): string {
  const distance = (words: Word[]) => Math.abs(centreOf(boxAround(words)).x - centreOf(from).x);
  for (const area of areas) {
    const parts = lines.map((line) => line.filter((word) => holds(area, word.box))).filter((part) => part.length > 0);
    const [nearest] = parts.sort((a, b) => distance(a) - distance(b));
    if (nearest) return textOf(nearest);
  }
  return '';
}

function toControl({ x, y, width, height }: Patch, lines: Word[][]): DetectedControl | undefined {
  const box = { x, y, width, height };
  if (height <= 24 && Math.abs(width - height) <= 2) {
    const label = labelIn([{ x: x + width, y, width: 240, height }], box, lines);
    const inAWord = lines.flat().some((word) => word.text.length > 1 && holds(word.box, box));
    return label && !inAWord ? { kind: 'checkbox', label, box } : undefined;
  }
  if (height < 14 || height > 80 || width < height) return undefined;
  const inside = lines.flat().filter((word) => holds(box, word.box));
  if (inside.length > 0 && Math.abs(centreOf(boxAround(inside)).x - centreOf(box).x) <= Math.max(6, width * 0.08)) {
    return width <= 600 ? { kind: 'button', label: textOf(inside), box } : undefined;
  }
  if (width < 2.5 * height) return undefined;
  const beside = [
    { x: x - 200, y, width: 200, height },
    { x, y: y - 28, width, height: 28 },
  ];
  return { kind: 'field', label: labelIn(beside, box, lines), value: textOf(inside), box };
}

export async function readFrame(frame: Frame, signal: AbortSignal): Promise<Reading> {
  const patches = findPatches(frame);
  const lines = await readLines(frame, patches, signal);
  const candidates = patches
    .filter(({ width }) => width < frame.width)
    .flatMap((patch) => toControl(patch, lines) ?? []);
  // What has a control on it is a bar or a frame. Smaller ones come later.
  const controls = candidates.filter(
    ({ box }, index) => !candidates.slice(index + 1).some((inner) => holds(box, inner.box)),
  );
  return { lines, controls: controls.sort((a, b) => a.box.y - b.box.y || a.box.x - b.box.x) };
}

/** Case and spaces are left out of a comparison, because OCR is least sure of them. */
export const normalizeForMatch = (text: string) => text.toLowerCase().replace(/\s+/g, '');

/** Each run of words, within one line, that holds `text`. */
export function findText(lines: Word[][], text: string): Word[] {
  const wanted = normalizeForMatch(text);
  return lines.flatMap((line) => {
    const owners = line.flatMap((word) => Array<Word>(normalizeForMatch(word.text).length).fill(word));
    const whole = line.map((word) => normalizeForMatch(word.text)).join('');
    const matches: Word[] = [];
    for (let at = whole.indexOf(wanted); wanted && at !== -1; at = whole.indexOf(wanted, at + wanted.length)) {
      const words = [...new Set(owners.slice(at, at + wanted.length))];
      matches.push({
        text: textOf(words),
        box: boxAround(words),
        confidence: Math.min(...words.map((word) => word.confidence)),
      });
    }
    return matches;
  });
}
