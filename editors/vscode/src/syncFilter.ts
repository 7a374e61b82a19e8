import { Uri } from "vscode";
import type { Middleware, VersionedTextDocumentIdentifier } from "vscode-languageclient";

/** For the gutter's change marks, Git opens a hidden `NAME.git` beside each file in an editor. */
function isQuickDiffBase(uri: string): boolean {
  const { scheme, path } = Uri.parse(uri);
  return scheme === "git" && path.endsWith(".git");
}

/**
 * Withholds Git's hidden documents from the server, and each `didChange` that the client library
 * sends after the following `didClose`, as it does when an untitled buffer is discarded.
 */
export function createSyncFilter(): Middleware {
  const versionsAtOpen = new Map<string, number>();
  const isForwarded = (method: string, { uri, version }: VersionedTextDocumentIdentifier): boolean => {
    switch (method) {
      case "textDocument/didOpen":
        if (!isQuickDiffBase(uri)) versionsAtOpen.set(uri, version);
        return versionsAtOpen.has(uri);
      case "textDocument/didChange":
        return version > (versionsAtOpen.get(uri) ?? Number.POSITIVE_INFINITY);
      case "textDocument/didClose":
        return versionsAtOpen.delete(uri);
      default:
        return true;
    }
  };
  return {
    async sendNotification(type, next, params) {
      const document = (params as { textDocument?: VersionedTextDocumentIdentifier } | undefined)
        ?.textDocument;
      if (!document || isForwarded(typeof type === "string" ? type : type.method, document))
        await next(type, params);
    },
  };
}
