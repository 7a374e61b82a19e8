// What the extension and the webview exchange. Lengths are in CSS pixels at 100% zoom.

export const CHARACTER_WIDTH = 7.2;
export const LINE_HEIGHT = 18;
export const PADDING = 8;

export type Point = [x: number, y: number];

export interface Size {
  width: number;
  height: number;
}

export interface BlockText {
  id: number;
  name: string;
  lines: string[];
  hasError: boolean;
}

export interface Route {
  /** A start, then three points for each cubic Bézier segment. */
  curve: Point[];
  labelCenter?: Point;
}

export interface Scene extends Size {
  /** Stays the same while one function is edited, so that the view does not move. */
  key: string;
  /** The demangled name, if there is one. */
  function: string;
  pass: string | null;
  blocks: (BlockText & Size & { center: Point })[];
  edges: (Route & { label: string; tooltip: string; back: boolean })[];
}

/** VS Code keeps it for the panel across a reload. */
export interface PanelState {
  uri: string;
  /** An offset in the function. */
  anchor: number;
}

export type ToWebview =
  | { kind: "scene"; scene: Scene; state: PanelState; current: number | undefined }
  | { kind: "cursor"; current: number | undefined }
  | { kind: "notice"; text: string };

export type FromWebview = { kind: "ready" } | { kind: "jump"; block: number };
