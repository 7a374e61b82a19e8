// Answers each DOT graph with the positions of its nodes and edges.
import { parentPort } from "node:worker_threads";
import { instance } from "@viz-js/viz";
import type { Point, Route, Size } from "./scene";

export interface Placement extends Size {
  centers: Record<number, Point>;
  routes: Record<number, Route>;
}

interface GraphvizOutput {
  bb: string;
  objects?: { name: string; pos: string }[];
  edges?: { id: string; pos?: string; lp?: string }[];
}

const graphviz = instance();

parentPort?.on("message", async (dot: string) => {
  const output: GraphvizOutput = JSON.parse((await graphviz).renderString(dot, { format: "json0" }));
  const [, , width = 0, height = 0] = output.bb.split(",").map(Number);
  const point = (text: string): Point => {
    const [x = 0, y = 0] = text.split(",").map(Number);
    return [x, height - y];
  };
  const placement: Placement = { width, height, centers: {}, routes: {} };
  for (const { name, pos } of output.objects ?? []) placement.centers[Number(name)] = point(pos);
  for (const { id, pos, lp } of output.edges ?? []) {
    placement.routes[Number(id)] = {
      curve: pos?.split(" ").map(point) ?? [],
      labelCenter: lp ? point(lp) : undefined,
    };
  }
  parentPort?.postMessage(placement);
});
