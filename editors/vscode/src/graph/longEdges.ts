import type { Edge, Graph } from "../protocol";

/** Graphviz's work grows with the rows that all edges cross, and is slow past this many. */
const MAX_TOTAL_SPAN = 2000;
const MAX_SPAN_IN_LARGE_GRAPH = 4;

/** The edges to draw as a short arrow with the target's name, such as 1,000 to one exit block. */
export function longEdges(graph: Graph): Set<Edge> {
  const rows = blockRows(graph);
  const span = ({ from, to }: Edge): number => Math.abs((rows.get(to) ?? 0) - (rows.get(from) ?? 0));
  const total = graph.edges.reduce((sum, edge) => sum + span(edge), 0);
  return new Set(
    total > MAX_TOTAL_SPAN ? graph.edges.filter((edge) => span(edge) > MAX_SPAN_IN_LARGE_GRAPH) : [],
  );
}

/** The length of the longest path to each block that closes no cycle. */
function blockRows({ blocks, edges }: Graph): Map<number, number> {
  const successors = new Map<number, number[]>(blocks.map(({ id }) => [id, []]));
  for (const { from, to } of edges) successors.get(from)?.push(to);

  const postorder: number[] = [];
  const seen = new Set<number>();
  const stack = blocks.map(({ id }) => ({ id, leaving: false })).reverse();
  for (let top = stack.pop(); top; top = stack.pop()) {
    if (top.leaving) postorder.push(top.id);
    if (seen.has(top.id)) continue;
    seen.add(top.id);
    stack.push({ id: top.id, leaving: true });
    for (const id of successors.get(top.id) ?? []) stack.push({ id, leaving: false });
  }

  const rows = new Map<number, number>();
  const placed = new Set<number>();
  for (const id of postorder.reverse()) {
    placed.add(id);
    const below = (rows.get(id) ?? 0) + 1;
    for (const next of successors.get(id) ?? []) {
      if (!placed.has(next)) rows.set(next, Math.max(below, rows.get(next) ?? 0));
    }
  }
  return rows;
}
