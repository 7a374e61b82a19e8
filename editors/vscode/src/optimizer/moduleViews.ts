// Comparing modules, extracting a function and hiding metadata.
import { Disposable, Position, Range, type TextEditor, Uri, ViewColumn, window, workspace } from "vscode";
import type * as lsp from "vscode-languageclient";
import type { Server } from "../server";
import { getActiveEditor, getFileName, registerCommand, toIdentifier } from "./commands";
import { compareRequest, extractRequest, type StrippedText, withoutMetadataRequest } from "./protocol";
import { findTabs, type Views } from "./views";

const MAX_LISTED_FILES = 5000;

export function registerModuleViews(server: Server, views: Views): Disposable {
  const strippedViews = new Map<string, { source: Uri; hiddenLines: StrippedText["hiddenLines"] }>();

  async function toggleMetadata(): Promise<void> {
    const editor = getActiveEditor();
    const { uri } = editor.document;
    const { line } = editor.selection.active;
    const view = strippedViews.get(uri.toString());
    if (view) {
      await showAtLine(view.source, editor, mapToSourceLine(line, view.hiddenLines));
      await window.tabGroups.close(findTabs(uri));
      return;
    }
    const { text, hiddenLines } = await server.sendRequest(withoutMetadataRequest, {
      textDocument: toIdentifier(uri),
    });
    const viewUri = views.create(`${getFileName(uri)} (no metadata).ll`, text);
    strippedViews.set(viewUri.toString(), { source: uri, hiddenLines });
    await showAtLine(viewUri, editor, mapToViewLine(line, hiddenLines));
  }

  /** The explorer passes the clicked file and the selection. */
  async function compareModules(clicked?: Uri, selected?: unknown): Promise<void> {
    const pair: Uri[] = Array.isArray(selected) && selected.length === 2 ? selected : [];
    const newUri = pair[1] ?? clicked ?? getActiveEditor().document.uri;
    const oldUri = pair[0] ?? (await askForOldModule(newUri));
    if (!oldUri) return;
    const debugInfo = workspace.getConfiguration("llvet").get("diff.debugInfo", false);
    const params = { old: toIdentifier(oldUri), new: toIdentifier(newUri), debugInfo };
    const { before, after } = await server.sendRequest(compareRequest, params);
    if (before === after) void window.showInformationMessage("llvet: the two modules are equivalent.");
    else await views.showDiff(`${getFileName(oldUri)} ↔ ${getFileName(newUri)}`, before, after);
  }

  /** The code action passes a URI string and a position. */
  async function extractFunction(uri?: unknown, position?: lsp.Position): Promise<void> {
    const { document, selection } = getActiveEditor();
    const { line, character } = position ?? selection.active;
    const textDocument = toIdentifier(typeof uri === "string" ? Uri.parse(uri) : document.uri);
    const result = await server.sendRequest(extractRequest, { textDocument, position: { line, character } });
    if (!result) throw new Error("the cursor is in no function's definition");
    const extracted = await workspace.openTextDocument({ language: "llvm", content: result.text });
    await window.showTextDocument(extracted, ViewColumn.Beside);
  }

  return Disposable.from(
    registerCommand("toggleMetadata", toggleMetadata),
    registerCommand("compareModules", compareModules),
    registerCommand("extractFunction", extractFunction),
    workspace.onDidCloseTextDocument(({ uri }) => strippedViews.delete(uri.toString())),
  );
}

async function askForOldModule(newUri: Uri): Promise<Uri | undefined> {
  const files = await workspace.findFiles("**/*.{ll,bc}", undefined, MAX_LISTED_FILES);
  const items = files
    .filter((uri) => uri.toString() !== newUri.toString())
    .map((uri): { label: string; uri?: Uri } => ({ label: workspace.asRelativePath(uri), uri }))
    .sort((first, second) => first.label.localeCompare(second.label));
  const title = `Select the old module to compare ${getFileName(newUri)} with`;
  const choice = await window.showQuickPick([...items, { label: "Browse…" }], { title });
  return choice && (choice.uri ?? (await window.showOpenDialog({ title }))?.[0]);
}

/** Shows `uri` in the group of `editor`, with the cursor in the same column of `line`. */
async function showAtLine(uri: Uri, editor: TextEditor, line: number): Promise<void> {
  const position = new Position(line, editor.selection.active.character);
  await window.showTextDocument(uri, { selection: new Range(position, position), preview: false });
}

/** A hidden line maps to the next visible one. */
function mapToViewLine(line: number, hiddenLines: StrippedText["hiddenLines"]): number {
  return hiddenLines.reduce(
    (result, [start, end]) => result - Math.max(0, Math.min(end, line) - start),
    line,
  );
}

function mapToSourceLine(line: number, hiddenLines: StrippedText["hiddenLines"]): number {
  return hiddenLines.reduce(
    (result, [start, end]) => (start <= result ? result + end - start : result),
    line,
  );
}
