import { CHARACTER_WIDTH, LINE_HEIGHT, PADDING, type Point, type Scene } from "../src/graph/scene";
import { byId, textElement } from "./dom";

export function draw({ blocks, edges }: Pick<Scene, "blocks" | "edges">): void {
  fitFontToGrid();
  const labels = edges.flatMap(({ label, tooltip, labelCenter }) => {
    if (!labelCenter) return [];
    const element = textElement("label", label);
    element.title = tooltip;
    return [centered(element, labelCenter)];
  });
  byId("edges").replaceChildren(...edges.filter(({ curve }) => curve.length > 0).map(edgePath));
  byId("blocks").replaceChildren(...blocks.map(blockElement), ...labels);
}

/** Blocks were measured on a fixed grid, so the user's editor font is scaled to it. */
function fitFontToGrid(): void {
  const canvas = byId("canvas");
  const ruler = new OffscreenCanvas(1, 1).getContext("2d");
  if (!ruler) return;
  ruler.font = `100px ${getComputedStyle(canvas).fontFamily}`;
  canvas.style.fontSize = `${(100 * CHARACTER_WIDTH) / ruler.measureText("0").width}px`;
  canvas.style.lineHeight = `${LINE_HEIGHT}px`;
  canvas.style.setProperty("--padding", `${PADDING}px`);
}

function blockElement(block: Scene["blocks"][number]): HTMLElement {
  const element = document.createElement("button");
  element.id = `block-${block.id}`;
  element.value = String(block.id);
  element.className = block.hasError ? "block error" : "block";
  element.ariaLabel = block.hasError ? `${block.name}, has an error` : block.name;
  element.style.width = `${block.width}px`;
  element.style.height = `${block.height}px`;
  element.append(textElement("name", block.name), textElement("lines", block.lines.join("\n")));
  return centered(element, block.center);
}

function edgePath({ curve: [start, ...rest], back }: Scene["edges"][number]): SVGPathElement {
  const path = document.createElementNS("http://www.w3.org/2000/svg", "path");
  path.setAttribute("d", `M${start}C${rest.join(" ")}`);
  path.setAttribute("class", back ? "edge back" : "edge");
  return path;
}

function centered(element: HTMLElement, [x, y]: Point): HTMLElement {
  element.style.left = `${x}px`;
  element.style.top = `${y}px`;
  return element;
}
