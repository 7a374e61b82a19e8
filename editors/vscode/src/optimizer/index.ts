// What shows the optimizer's work: pass histories, comparisons, live output and bitcode.
import { Disposable } from "vscode";
import type { Server } from "../server";
import { registerBitcode } from "./bitcode";
import { detectDumps } from "./dumpDetection";
import { PassHistory } from "./history";
import { registerModuleViews } from "./moduleViews";
import { registerToolOutput } from "./toolOutput";
import { Views } from "./views";

export function registerOptimizerViews(server: Server): Disposable {
  const views = new Views();
  return Disposable.from(
    views.register(),
    detectDumps(),
    new PassHistory(server, views).register(),
    registerModuleViews(server, views),
    registerToolOutput(server, views),
    registerBitcode(server),
  );
}
