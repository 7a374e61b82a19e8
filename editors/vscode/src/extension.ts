import { commands, type ExtensionContext, Uri, window, workspace } from "vscode";
import type { Position } from "vscode-languageclient";
import { GraphPanel } from "./graph/panel";
import { warnOfLargeFiles } from "./largeFiles";
import { registerOptimizerViews } from "./optimizer";
import { Server } from "./server";
import { showStatus } from "./status";
import { registerTesting } from "./testing";
import { selectVersion } from "./versionPicker";

let running: Server | undefined;

export async function activate(context: ExtensionContext): Promise<void> {
  const server = new Server(context);
  running = server;
  context.subscriptions.push(
    showStatus(server),
    warnOfLargeFiles(),
    registerTesting(server),
    registerOptimizerViews(server),
    GraphPanel.registerSerializer(context, server),
    // The extension also activates for logs, which may be dumps.
    workspace.onDidOpenTextDocument(({ languageId }) => languageId === "llvm" && server.ensureStarted()),
    commands.registerCommand("llvet.restart", () => server.restart()),
    commands.registerCommand("llvet.selectVersion", () => selectVersion(server)),
    commands.registerCommand("llvet.showLog", () => server.log.show()),
    // A code lens passes a URI string and a position, a menu a `Uri`, and the palette nothing.
    commands.registerCommand("llvet.showGraph", async (uri?: Uri | string, position?: Position) => {
      const target = typeof uri === "string" ? Uri.parse(uri).toString() : uri?.toString();
      const editor = [window.activeTextEditor, ...window.visibleTextEditors].find(
        (candidate) => candidate && (!target || candidate.document.uri.toString() === target),
      );
      if (editor?.document.languageId === "llvm") {
        await GraphPanel.show(context, server, editor, typeof uri === "string" ? position : undefined);
      }
    }),
    workspace.onDidGrantWorkspaceTrust(() => server.restart()),
    workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("llvet.server.path")) void server.restart();
      else if (change.affectsConfiguration("llvet")) void server.sendSettings();
    }),
  );
  if (workspace.textDocuments.some(({ languageId }) => languageId === "llvm")) await server.ensureStarted();
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}
