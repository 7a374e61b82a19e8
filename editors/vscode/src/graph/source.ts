import {
  Disposable,
  EventEmitter,
  type Position,
  type TextDocument,
  type TextDocumentChangeEvent,
  type TextEditor,
  window,
  workspace,
} from "vscode";

/** The document whose graph is shown: that of the LLVM editor that was last active. */
export class GraphSource {
  document: TextDocument | undefined;
  private lastEditor: TextEditor | undefined;
  /** For each document, an offset in the function that was last shown, adjusted for edits. */
  private readonly anchors = new WeakMap<TextDocument, number>();
  private readonly changed = new EventEmitter<void>();
  /** Fires for a change of the document, its text or its cursor. */
  readonly onDidChange = this.changed.event;
  private readonly subscriptions = Disposable.from(
    this.changed,
    window.onDidChangeActiveTextEditor((editor) => editor && this.follow(editor)),
    window.onDidChangeTextEditorSelection(({ textEditor }) => this.follow(textEditor)),
    window.onDidChangeVisibleTextEditors(() => this.followVisibleEditor()),
    workspace.onDidChangeTextDocument((change) => this.handleEdit(change)),
    workspace.onDidCloseTextDocument((document) => document === this.document && this.changed.fire()),
  );

  /** A visible editor of `document`. VS Code creates a new one each time a tab comes to the front. */
  get editor(): TextEditor | undefined {
    const editors = window.visibleTextEditors.filter(({ document }) => document === this.document);
    return editors.find((editor) => editor === this.lastEditor) ?? editors[0];
  }

  /** Finds the function while the cursor is in none. */
  get anchor(): Position | undefined {
    const offset = this.document && this.anchors.get(this.document);
    return offset === undefined ? undefined : this.document?.positionAt(offset);
  }

  setAnchor(document: TextDocument, offset: number): void {
    this.document = document;
    this.anchors.set(document, offset);
  }

  follow(editor: TextEditor): void {
    if (editor.document.languageId !== "llvm") return;
    this.document = editor.document;
    this.lastEditor = editor;
    this.changed.fire();
  }

  /** Closing a tab can reveal an editor without activating it. */
  followVisibleEditor(): void {
    const editor =
      this.editor ?? window.visibleTextEditors.find(({ document }) => document.languageId === "llvm");
    if (editor) this.follow(editor);
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private handleEdit({ document, contentChanges }: TextDocumentChangeEvent): void {
    for (const { rangeOffset, rangeLength, text } of contentChanges) {
      const anchor = this.anchors.get(document);
      if (anchor !== undefined && rangeOffset + rangeLength <= anchor)
        this.anchors.set(document, anchor + text.length - rangeLength);
    }
    if (document === this.document) this.changed.fire();
  }
}
