import { once } from "node:events";
import { Worker } from "node:worker_threads";
import type { Block, Edge, Graph } from "../protocol";
import type { Placement } from "./layoutWorker";
import { longEdges } from "./longEdges";
import { type BlockText, CHARACTER_WIDTH, LINE_HEIGHT, PADDING, type Scene, type Size } from "./scene";

const MAX_COLUMNS = 64;
const MAX_LABEL_COLUMNS = 24;
const LEADING_LINES = 14;
const TRAILING_LINES = 5;
/** With more edges than this, Graphviz draws plainer ones and searches less. */
const MAX_POLISHED_EDGES = 300;
const TIMEOUT_SECONDS = 60;
const POINTS_PER_INCH = 72;

interface LabelledEdge extends Edge {
  label: string;
  /** The node that holds the label and represents a distant target. */
  stub?: number;
}

/** Runs Graphviz on a thread of its own, which can be ended in the middle of a layout. */
export class Layout {
  private worker: Worker | undefined;
  private last: { dot: string; placement: Placement } | undefined;

  constructor(private readonly workerPath: string) {}

  async scene(graph: Graph, key: string, signal: AbortSignal): Promise<Scene> {
    const blocks = graph.blocks.map(measured);
    const edges = labelledEdges(graph);
    const dot = toDot(blocks, edges);
    if (this.last?.dot !== dot) this.last = { dot, placement: await this.computePlacement(dot, signal) };
    const { width, height, centers, routes } = this.last.placement;
    return {
      key,
      function: graph.demangled ?? graph.function,
      pass: graph.pass,
      width,
      height,
      blocks: blocks.map((block) => ({ ...block, center: centers[block.id] ?? [0, 0] })),
      edges: edges.map(({ label, back, stub }, index) => ({
        label,
        tooltip: graph.edges[index]?.label ?? "",
        back,
        curve: routes[index]?.curve ?? [],
        labelCenter: stub === undefined ? routes[index]?.labelCenter : centers[stub],
      })),
    };
  }

  dispose(): void {
    void this.worker?.terminate();
    this.worker = undefined;
  }

  private async computePlacement(dot: string, signal: AbortSignal): Promise<Placement> {
    this.worker ??= new Worker(this.workerPath);
    const worker = this.worker;
    const timeout = AbortSignal.timeout(TIMEOUT_SECONDS * 1000);
    worker.postMessage(dot);
    try {
      const [placement] = await once(worker, "message", { signal: AbortSignal.any([signal, timeout]) });
      return placement;
    } catch (error) {
      this.dispose();
      throw timeout.aborted ? new Error(`its layout took more than ${TIMEOUT_SECONDS} seconds`) : error;
    }
  }
}

function labelledEdges(graph: Graph): LabelledEdge[] {
  const long = longEdges(graph);
  const names = new Map(graph.blocks.map(({ id, name }) => [id, clipped(name, MAX_LABEL_COLUMNS)]));
  return graph.edges.map((edge, index) => {
    const label = clipped(edge.label ?? "", MAX_LABEL_COLUMNS);
    if (!long.has(edge)) return { ...edge, label };
    return { ...edge, label: `${label} → ${names.get(edge.to)}`.trim(), stub: -1 - index };
  });
}

/** Graphviz is given sizes only, never the file's text. */
function toDot(blocks: (BlockText & Size)[], edges: LabelledEdge[]): string {
  const node = (id: number, width: number, height: number): string =>
    `${id} [width=${width / POINTS_PER_INCH} height=${height / POINTS_PER_INCH}]`;
  const edge = ({ from, to, label, stub }: LabelledEdge, index: number): string =>
    stub === undefined
      ? `${from} -> ${to} [id=${index} ${label && `label=${"x".repeat(label.length + 2)}`}]`
      : `${node(stub, label.length * CHARACTER_WIDTH, LINE_HEIGHT)}; ${from} -> ${stub} [id=${index}]`;
  return [
    'digraph { nodesep=0.4 ranksep=0.3 node [shape=box fixedsize=true label=""]',
    "edge [dir=none fontname=Courier fontsize=12]",
    edges.length > MAX_POLISHED_EDGES ? "splines=polyline nslimit=0.2 nslimit1=1 mclimit=0.1" : "",
    ...blocks.map(({ id, width, height }) => node(id, width, height)),
    ...edges.map(edge),
    "}",
  ].join("\n");
}

function measured(block: Block): BlockText & Size {
  const name = clipped(block.name, MAX_COLUMNS);
  const lines = truncateLines(block.lines).map((line) => clipped(line.trim(), MAX_COLUMNS));
  const columns = Math.max(name.length + 2, ...lines.map((line) => line.length));
  // Widths go in steps, so that most keystrokes need no new layout.
  const width = Math.ceil(columns / 8) * 8 * CHARACTER_WIDTH + 2 * PADDING;
  return {
    id: block.id,
    hasError: block.hasError,
    name,
    lines,
    width,
    height: (lines.length + 1) * LINE_HEIGHT + 2 * PADDING,
  };
}

function truncateLines(lines: string[]): string[] {
  const hidden = lines.length - LEADING_LINES - TRAILING_LINES;
  if (hidden < 2) return lines;
  return [...lines.slice(0, LEADING_LINES), `… ${hidden} more lines`, ...lines.slice(-TRAILING_LINES)];
}

export function clipped(text: string, columns: number): string {
  return text.length > columns ? `${text.slice(0, columns - 1)}…` : text;
}
