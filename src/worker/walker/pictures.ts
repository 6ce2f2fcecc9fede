import type { Area } from './geometry.ts';
import type { Look } from './styles.ts';

/** Icons and avatars are smaller than this; a captcha is not. */
const LEAST_AREA = 4000;
const LEAST_SIDE = 30;

/** Whether an element is a picture that a person would look at. An empty `alt` says that it is only decoration. */
export function isPicture(
  element: Element,
  role: string,
  { style }: Look,
  { left, top, right, bottom }: Area,
): boolean {
  const [width, height] = [right - left, bottom - top];
  if (Math.min(width, height) < LEAST_SIDE || width * height < LEAST_AREA) return false;
  if (role === 'img') return true;
  if (/^(none|presentation)$/.test(element.getAttribute('role') ?? '')) return false;
  if (element instanceof SVGSVGElement) return !element.ownerSVGElement && element.childElementCount > 0;
  return (
    !element.firstChild &&
    element.localName !== 'img' &&
    style.backgroundImage.startsWith('url(') &&
    style.display !== 'inline'
  );
}
