// Helpers for the commands of this directory.
import { posix } from "node:path";
import { commands, type Disposable, type TextEditor, type Uri, window } from "vscode";
import type { TextDocumentIdentifier } from "vscode-languageclient";

export function formatError(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Registers a command whose failure is shown as a notification. */
export function registerCommand<Arguments extends unknown[]>(
  name: string,
  run: (...commandArguments: Arguments) => Promise<unknown>,
): Disposable {
  return commands.registerCommand(`llvet.${name}`, (...commandArguments: Arguments) =>
    run(...commandArguments).catch((error: unknown) => {
      // A notification turns Markdown links into commands.
      void window.showErrorMessage(`llvet: ${formatError(error).replaceAll("](", "] (")}`);
    }),
  );
}

export function getActiveEditor(): TextEditor {
  const editor = window.activeTextEditor;
  if (editor?.document.languageId !== "llvm") throw new Error("the active editor does not show LLVM IR");
  return editor;
}

export function toIdentifier(uri: Uri): TextDocumentIdentifier {
  return { uri: uri.toString() };
}

export function getFileName(uri: Uri): string {
  return posix.basename(uri.path);
}

export function showStatusMessage(message: string): void {
  window.setStatusBarMessage(`llvet: ${message}`, 5000);
}
