import type { FromWebview, PanelState, Scene, ToWebview } from "../src/graph/scene";
import { byId } from "./dom";
import { draw } from "./draw";
import { fit, locate, openOn, reveal, zoomBy } from "./viewport";

const ZOOM_STEP = 1.5;

const extension: { postMessage(message: FromWebview): void; setState(state: PanelState): void } =
  acquireVsCodeApi();
let shown: Scene | undefined;
let currentId: number | undefined;

function focusedBlock(): HTMLElement | null {
  return document.querySelector(".current") ?? document.querySelector(".block");
}

function markCurrent(id: number | undefined): void {
  document.querySelector(".current")?.classList.remove("current");
  const block = document.getElementById(`block-${id}`);
  block?.classList.add("current");
  if (block && id !== currentId) reveal(block);
  currentId = id;
}

function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

function receive(message: ToWebview): void {
  if (message.kind === "cursor") markCurrent(message.current);
  else redraw(message);
}

function redraw(message: Exclude<ToWebview, { kind: "cursor" }>): void {
  const previous = shown;
  shown = message.kind === "scene" ? message.scene : undefined;
  // Replacing the blocks would lose the focus, and a click that has begun.
  if (JSON.stringify(shown) !== JSON.stringify(previous)) draw(shown ?? { blocks: [], edges: [] });
  byId("function").textContent = byId("function").title = shown?.function ?? "";
  byId("pass").textContent = byId("pass").title = shown?.pass ?? "";
  if (message.kind === "notice") {
    byId("summary").textContent = message.text;
    return;
  }
  const { scene } = message;
  extension.setState(message.state);
  byId("summary").textContent =
    `${counted(scene.blocks.length, "block")}, ${counted(scene.edges.length, "edge")}`;
  // After a new layout the cursor's block may be anywhere.
  if (scene.width !== previous?.width || scene.height !== previous.height) currentId = undefined;
  markCurrent(message.current);
  if (scene.key !== previous?.key) openOn(scene, focusedBlock);
}

function blockOf({ target }: Event): HTMLButtonElement | null {
  return target instanceof Element ? target.closest<HTMLButtonElement>(".block") : null;
}

window.addEventListener("message", (event: MessageEvent<ToWebview>) => receive(event.data));
byId("blocks").addEventListener("click", (event) => {
  const block = blockOf(event);
  if (block) extension.postMessage({ kind: "jump", block: Number(block.value) });
});
byId("blocks").addEventListener("keyup", (event) => {
  const block = blockOf(event);
  if (block) reveal(block);
});
byId("zoom-in").addEventListener("click", () => zoomBy(ZOOM_STEP));
byId("zoom-out").addEventListener("click", () => zoomBy(1 / ZOOM_STEP));
byId("fit").addEventListener("click", () => shown && fit(shown));
byId("locate").addEventListener("click", () => {
  const block = focusedBlock();
  if (block) locate(block);
});
extension.postMessage({ kind: "ready" });
