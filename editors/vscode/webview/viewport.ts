import { select } from "d3-selection";
import { type D3ZoomEvent, zoom, zoomIdentity, zoomTransform } from "d3-zoom";
import type { Size } from "../src/graph/scene";
import { byId } from "./dom";

const MARGIN = 16;
const MIN_SCALE = 0.001;
const MAX_SCALE = 4;
/** A graph that fits only at a smaller scale opens around one block instead. */
const READABLE_SCALE = 0.85;
/** Below this, text is only noise and slows the painting. */
const TEXT_SCALE = 0.2;

/** Repeats the opening view after a resize, until the view is moved. */
let reopen: (() => void) | undefined;

const element = byId("viewport");
const viewport = select(element);
const behavior = zoom<HTMLElement, unknown>()
  .scaleExtent([MIN_SCALE, MAX_SCALE])
  .clickDistance(4)
  .filter((event: MouseEvent) => (event.type === "wheel" ? isZoomGesture(event) : !event.button))
  .wheelDelta((event: WheelEvent) => Math.max(-0.4, Math.min(0.4, -event.deltaY / 50)))
  .on("zoom", ({ transform: { x, y, k } }: D3ZoomEvent<HTMLElement, unknown>) => {
    const canvas = byId("canvas");
    reopen = undefined;
    canvas.style.transform = `translate(${x}px, ${y}px) scale(${k})`;
    canvas.classList.toggle("distant", k < TEXT_SCALE);
  });

new ResizeObserver(() => reopen?.()).observe(element);
viewport.call(behavior).on("dblclick.zoom", null);
element.addEventListener("wheel", (event) => {
  const { k } = zoomTransform(element);
  if (!isZoomGesture(event)) behavior.translateBy(viewport, -event.deltaX / k, -event.deltaY / k);
});

function isZoomGesture(event: MouseEvent): boolean {
  return event.ctrlKey || event.metaKey;
}

function lookAt(x: number, y: number, scale: number): void {
  const middle = zoomIdentity.translate(element.clientWidth / 2, element.clientHeight / 2);
  behavior.transform(viewport, middle.scale(scale).translate(-x, -y));
}

function fittingScale({ width, height }: Size): number {
  return Math.min(
    1,
    element.clientWidth / (width + 2 * MARGIN),
    element.clientHeight / (height + 2 * MARGIN),
  );
}

export function zoomBy(factor: number): void {
  behavior.scaleBy(viewport, factor);
}

export function fit(graph: Size): void {
  lookAt(graph.width / 2, graph.height / 2, fittingScale(graph));
}

function measureBlock(block: HTMLElement): Size {
  return { width: block.offsetWidth, height: block.offsetHeight };
}

export function locate(block: HTMLElement): void {
  lookAt(block.offsetLeft, block.offsetTop, fittingScale(measureBlock(block)));
}

/** The coordinate nearest to `center` at which the view extends least beyond the graph. */
function clampCenter(center: number, graphLength: number, viewLength: number): number {
  const inset = Math.min(viewLength / 2 - MARGIN, graphLength / 2);
  return Math.min(Math.max(center, inset), graphLength - inset);
}

/** Shows the whole graph if that is readable, and otherwise the surroundings of one block. */
export function openOn(graph: Size, findBlock: () => HTMLElement | null): void {
  const block = findBlock();
  if (!block || fittingScale(graph) >= READABLE_SCALE) {
    fit(graph);
  } else {
    const scale = Math.max(READABLE_SCALE, fittingScale(measureBlock(block)));
    lookAt(
      clampCenter(block.offsetLeft, graph.width, element.clientWidth / scale),
      clampCenter(block.offsetTop, graph.height, element.clientHeight / scale),
      scale,
    );
  }
  reopen = () => openOn(graph, findBlock);
}

/** Pans to the block unless all of it is in view. */
export function reveal(block: HTMLElement): void {
  const [inner, outer] = [block.getBoundingClientRect(), element.getBoundingClientRect()];
  if (
    inner.left < outer.left ||
    inner.top < outer.top ||
    inner.right > outer.right ||
    inner.bottom > outer.bottom
  )
    behavior.translateTo(viewport, block.offsetLeft, block.offsetTop);
}
