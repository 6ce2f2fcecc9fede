import { parentOf } from './tree.ts';

/** A 2D transform, as in CSS's `matrix()`. */
export type Matrix = [a: number, b: number, c: number, d: number, e: number, f: number];

/** How the element's own styles turn, mirror, skew and scale it. */
function ownTransform(element: Element): DOMMatrix {
  const { rotate, scale, transform } = getComputedStyle(element);
  const steps = [
    /^\S+deg$/.test(rotate) && `rotate(${rotate})`,
    scale !== 'none' && `scale(${scale.split(' ').slice(0, 2).join()})`,
    transform !== 'none' && transform,
  ];
  return new DOMMatrix(steps.filter(Boolean).join(' '));
}

/**
 * Takes a point of the document inside a frame element to a point of this document's viewport.
 *
 * The styles of the frame and its ancestors give the angle. Size and place come from the frame's bounding box, which
 * also reflects zoom, scrolling and every transform's origin: such a transform keeps the middle in the middle.
 */
export function framePlacement(frame: HTMLElement): Matrix {
  let turned = new DOMMatrix();
  for (let outer: Element | undefined = frame; outer; outer = parentOf(outer)) {
    turned = ownTransform(outer).multiply(turned);
    // What is in the top layer escapes the transforms of its ancestors.
    if (outer.matches(':modal, :popover-open')) break;
  }
  const box = frame.getBoundingClientRect();
  const { offsetWidth: width, offsetHeight: height } = frame;
  const expectedWidth = Math.abs(turned.a) * width + Math.abs(turned.c) * height;
  const style = getComputedStyle(frame);
  const { a, b, c, d, e, f } = new DOMMatrix()
    .translate(box.x + box.width / 2, box.y + box.height / 2)
    .scale(expectedWidth > 0 ? box.width / expectedWidth : 1)
    .multiply(new DOMMatrix([turned.a, turned.b, turned.c, turned.d, 0, 0]))
    .translate(
      frame.clientLeft + Number.parseFloat(style.paddingLeft) - width / 2,
      frame.clientTop + Number.parseFloat(style.paddingTop) - height / 2,
    );
  return [a, b, c, d, e, f];
}
