// What is drawn over a page in a video, as SVG. None of it enters the page, so no site can see it or be changed by it.
import type { ActionOverlay } from '../../protocol/commands/video.ts';
import type { Box, Point } from '../view/page-view.ts';

type Size = Pick<Box, 'width' | 'height'>;

const PLACES = {
  'top-left': 'top:12px;left:12px',
  top: 'top:12px;left:50%;transform:translateX(-50%)',
  'top-right': 'top:12px;right:12px',
  'bottom-left': 'bottom:12px;left:12px',
  bottom: 'bottom:12px;left:50%;transform:translateX(-50%)',
  'bottom-right': 'bottom:12px;right:12px',
};

/** XML has no place for most control characters, or for half of a surrogate pair. */
const escaped = (text: string) =>
  text.replace(/[\p{Cc}\p{Cs}\ufffe\uffff]/gu, ' ').replace(/[&<>"]/g, (mark) => `&#${mark.charCodeAt(0)};`);

const div = (style: string, content = '') => `<div style="${escaped(style)}">${content}</div>`;

function svgOf({ width, height }: Size, html: string, drawn = ''): string {
  const style = `position:relative;width:${width}px;height:${height}px;overflow:hidden;font:18px sans-serif;color:white`;
  const body = `<div xmlns="http://www.w3.org/1999/xhtml" style="${style}">${html}</div>`;
  const size = `width="${width}" height="${height}"`;
  return `<svg xmlns="http://www.w3.org/2000/svg" ${size}><foreignObject ${size}>${body}</foreignObject>${drawn}</svg>`;
}

export function card(size: Size, title: string, description = ''): string {
  const letters = Math.max(14, Math.min(size.width / 14, size.height / 14));
  const layout = 'display:flex;flex-direction:column;justify-content:center;gap:0.5em;padding:0 8%;text-align:center';
  const lines = div('font-weight:bold', escaped(title)) + div('font-size:0.55em', escaped(description));
  const look = `background:rgba(16,24,31,0.72);font-size:${letters}px;overflow-wrap:anywhere`;
  return svgOf(size, div(`position:absolute;inset:0;${layout};${look}`, lines));
}

const arrowAt = (point: Point | undefined) =>
  point
    ? `<path transform="translate(${point.x} ${point.y})" d="M0 0v21l5-5 4 9 4-2-4-8h7z" stroke="white" stroke-width="1.5"/>`
    : '';

export const pointer = (size: Size, point: Point) => svgOf(size, '', arrowAt(point));

interface Action {
  sentence: string;
  /** In the video's pixels, as are the next two. */
  box?: Box;
  point?: Point;
  pointer?: Point;
}

export function callout(size: Size, action: Action, { position, style = {} }: ActionOverlay): string {
  const { sentence, box, point } = action;
  const at = ({ x, y }: Point) => `position:absolute;box-sizing:border-box;left:${x}px;top:${y}px`;
  const label = 'max-width:80%;padding:6px 12px;border-radius:6px;background:rgba(16,24,31,0.88)';
  const parts = [
    box && style.highlight && div(`${at(box)};width:${box.width}px;height:${box.height}px;${style.highlight}`),
    point && style.point && div(`${at(point)};transform:translate(-50%,-50%);${style.point}`),
    div(`position:absolute;${PLACES[position]};${label};${style.title ?? ''}`, escaped(sentence)),
  ];
  return svgOf(size, parts.filter(Boolean).join(''), arrowAt(action.pointer));
}
