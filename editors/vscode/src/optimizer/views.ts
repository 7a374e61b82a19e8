import { commands, Disposable, EventEmitter, type Tab, TabInputText, Uri, window, workspace } from "vscode";

/** The server offers navigation in these documents, but no diagnostics. */
export const VIEW_SCHEME = "llvet-view";

export function findTabs(uri: Uri): Tab[] {
  const tabs = window.tabGroups.all.flatMap((group) => group.tabs);
  return tabs.filter(({ input }) => input instanceof TabInputText && input.uri.toString() === uri.toString());
}

/** Read-only documents whose text is set by a command. */
export class Views {
  private readonly texts = new Map<string, string>();
  private readonly changed = new EventEmitter<Uri>();
  private viewCount = 0;

  register(): Disposable {
    return Disposable.from(
      this.changed,
      workspace.registerTextDocumentContentProvider(VIEW_SCHEME, {
        onDidChange: this.changed.event,
        provideTextDocumentContent: (uri) =>
          this.texts.get(uri.toString()) ?? "; This view has expired. Run its command again.\n",
      }),
      workspace.onDidCloseTextDocument(({ uri }) => this.texts.delete(uri.toString())),
    );
  }

  /** The extension of `fileName` selects the language. */
  create(fileName: string, text: string): Uri {
    const path = `/${fileName.replaceAll("/", "∕")}`;
    const uri = Uri.from({ scheme: VIEW_SCHEME, path, query: String(++this.viewCount) });
    this.texts.set(uri.toString(), text);
    return uri;
  }

  update(uri: Uri, text: string): void {
    this.texts.set(uri.toString(), text);
    this.changed.fire(uri);
  }

  /** Opens the built-in diff editor, and returns the URIs of its sides. */
  async showDiff(title: string, before: string, after: string): Promise<Uri[]> {
    const extension = after.startsWith("# Machine code") ? "mir" : "ll";
    const sides = [this.create(`before.${extension}`, before), this.create(`after.${extension}`, after)];
    await commands.executeCommand("vscode.diff", ...sides, title, { preview: true });
    return sides;
  }
}
