import {
  commands,
  Disposable,
  EventEmitter,
  RelativePattern,
  Uri,
  type WebviewPanel,
  window,
  workspace,
} from "vscode";
import type { Server } from "../server";
import { formatError, toIdentifier } from "./commands";
import { disassembleRequest } from "./protocol";

/** The query of such a URI is the URI of the bitcode file. */
const BITCODE_SCHEME = "llvet-bitcode";

/** Opens `.bc` files as read-only IR. */
export function registerBitcode(server: Server): Disposable {
  const changed = new EventEmitter<Uri>();
  const watchers = new Map<string, Disposable>();
  /** Text that was disassembled for a document that is about to open. */
  const pendingTexts = new Map<string, string>();
  const disassemble = async (file: Uri): Promise<string | undefined> =>
    (await server.sendRequest(disassembleRequest, { textDocument: toIdentifier(file) }))?.text;

  function watchFile(file: Uri, uri: Uri): Disposable {
    const watcher = workspace.createFileSystemWatcher(new RelativePattern(Uri.joinPath(file, ".."), "*.bc"));
    const reload = (other: Uri): void => {
      if (other.toString() === file.toString()) changed.fire(uri);
    };
    return Disposable.from(watcher, watcher.onDidChange(reload), watcher.onDidCreate(reload));
  }

  async function provideTextDocumentContent(uri: Uri): Promise<string> {
    const [key, file] = [uri.toString(), Uri.parse(uri.query)];
    if (!watchers.has(key)) watchers.set(key, watchFile(file, uri));
    const pending = pendingTexts.get(key);
    pendingTexts.delete(key);
    return pending ?? (await disassemble(file)) ?? "; This file is no longer bitcode.\n";
  }

  /** A custom editor is the only hook for opening a binary file. It hands over to a text editor. */
  async function resolveCustomEditor({ uri: file }: { uri: Uri }, panel: WebviewPanel): Promise<void> {
    try {
      const text = await disassemble(file);
      const uri = Uri.from({ scheme: BITCODE_SCHEME, path: `${file.path}.ll`, query: file.toString() });
      if (text !== undefined) pendingTexts.set(uri.toString(), text);
      changed.fire(uri);
      // A script for the calculator `bc` has the same extension.
      const open = () =>
        commands.executeCommand("vscode.openWith", text === undefined ? file : uri, "default");
      setTimeout(() => open().then(() => panel.dispose()));
    } catch (error) {
      const message = formatError(error).replace(/[&<]/g, (character) => `&#${character.charCodeAt(0)};`);
      panel.webview.html = `<!DOCTYPE html><meta http-equiv="Content-Security-Policy" content="default-src 'none'"><p>llvet cannot show this file: ${message}</p>`;
    }
  }

  return Disposable.from(
    changed,
    workspace.registerTextDocumentContentProvider(BITCODE_SCHEME, {
      onDidChange: changed.event,
      provideTextDocumentContent,
    }),
    window.registerCustomEditorProvider("llvet.bitcode", {
      openCustomDocument: (uri) => ({ uri, dispose: () => {} }),
      resolveCustomEditor,
    }),
    workspace.onDidCloseTextDocument(({ uri }) => {
      watchers.get(uri.toString())?.dispose();
      watchers.delete(uri.toString());
    }),
  );
}
