import {
  commands,
  Disposable,
  Position,
  ProgressLocation,
  Selection,
  TabInputText,
  type TextDocument,
  TextEditorRevealType,
  type Uri,
  window,
  workspace,
} from "vscode";
import type { Server } from "../server";
import { getActiveEditor, getFileName, registerCommand, showStatusMessage, toIdentifier } from "./commands";
import { isDump } from "./dumpDetection";
import { type HistoryNode, HistoryTree } from "./historyTree";
import {
  type ChangeParams,
  type Direction,
  type History,
  type HistorySource,
  passChangeRequest,
  passHistoryRequest,
  pipelineHistoryRequest,
} from "./protocol";
import { askForToolParams } from "./toolOutput";
import type { Views } from "./views";

const VIEW_ID = "llvet.passHistory";
const REFRESH_DELAY_MS = 500;

/** The pass history of a dump or a pipeline: its tree, its diffs, and stepping through them. */
export class PassHistory {
  private readonly tree = new HistoryTree();
  private readonly view = window.createTreeView(VIEW_ID, {
    treeDataProvider: this.tree,
    showCollapseAll: true,
  });
  private shown: { source: HistorySource; history: History; title: string } | undefined;
  /** The change that each side of an open diff shows. */
  private readonly changesByUri = new Map<string, ChangeParams>();
  private filter = "";
  private refreshTimer: NodeJS.Timeout | undefined;

  constructor(
    private readonly server: Server,
    private readonly views: Views,
  ) {}

  register(): Disposable {
    this.followDump(window.activeTextEditor?.document);
    return Disposable.from(
      this.view,
      registerCommand("showPassHistory", (uri?: Uri) => this.showDump(uri)),
      registerCommand("showPipeline", () => this.showPipeline(false)),
      registerCommand("showModulePipeline", () => this.showPipeline(true)),
      registerCommand("filterPasses", () => this.askForFilter()),
      registerCommand("nextChange", () => this.step("next")),
      registerCommand("previousChange", () => this.step("previous")),
      registerCommand("compareWithPrevious", () => this.showChange(this.getCursorParams())),
      registerCommand("showChange", async (node: HistoryNode) => {
        if (this.shown) await this.showChange({ ...this.shown.source, ...node });
      }),
      window.onDidChangeActiveTextEditor((editor) => {
        this.followDump(editor?.document);
        this.updateChangeContext();
      }),
      workspace.onDidOpenTextDocument(() => this.followDump(window.activeTextEditor?.document)),
      workspace.onDidChangeTextDocument(
        ({ document }) => this.isShown(document) && this.scheduleLoad(document),
      ),
      workspace.onDidCloseTextDocument(({ uri }) => this.changesByUri.delete(uri.toString())),
    );
  }

  private isShown(document: TextDocument): boolean {
    const source = this.shown?.source;
    return source?.textDocument.uri === document.uri.toString() && !source.historyId;
  }

  private followDump(document: TextDocument | undefined): void {
    if (document?.languageId === "llvm" && !this.isShown(document) && isDump(document))
      this.scheduleLoad(document);
  }

  private scheduleLoad(document: TextDocument): void {
    clearTimeout(this.refreshTimer);
    this.refreshTimer = setTimeout(() => {
      this.loadDump(document.uri).catch((error: unknown) =>
        this.server.log.info(`No pass history: ${error}`),
      );
    }, REFRESH_DELAY_MS);
  }

  /** The server reads a file from disk if VS Code withholds it because of its size. */
  private async loadDump(uri: Uri): Promise<void> {
    const textDocument = toIdentifier(uri);
    const history = await this.server.sendRequest(passHistoryRequest, { textDocument });
    await this.setHistory({ textDocument }, history, getFileName(uri));
  }

  private async showDump(uri?: Uri): Promise<void> {
    const input = window.tabGroups.activeTabGroup.activeTab?.input;
    const activeUri = input instanceof TabInputText ? input.uri : undefined;
    const dump = uri ?? activeUri ?? (await window.showOpenDialog({ title: "Select a pass dump" }))?.[0];
    if (!dump) return;
    await window.withProgress({ location: ProgressLocation.Window, title: "llvet: reading the dump" }, () =>
      this.loadDump(dump),
    );
    await commands.executeCommand(`${VIEW_ID}.focus`);
  }

  private async showPipeline(wholeModule: boolean): Promise<void> {
    const editor = getActiveEditor();
    const params = await askForToolParams(editor, "opt", wholeModule);
    if (!params) return;
    const history = await window.withProgress(
      { location: ProgressLocation.Notification, title: "llvet: running opt", cancellable: true },
      (_, token) => this.server.sendRequest(pipelineHistoryRequest, params, token),
    );
    const title = `${params.arguments} on ${getFileName(editor.document.uri)}`;
    await this.setHistory({ textDocument: params.textDocument }, history, title);
    await commands.executeCommand(`${VIEW_ID}.focus`);
  }

  private async setHistory(source: HistorySource, history: History, title: string): Promise<void> {
    this.shown = { source: { ...source, historyId: history.historyId }, history, title };
    await commands.executeCommand("setContext", "llvet.hasHistory", true);
    this.updateView();
  }

  private updateView(): void {
    this.view.title = this.shown?.title ?? "Pass History";
    const filterMessage = this.filter && `Only passes with "${this.filter}" in their name.`;
    this.view.message = [this.shown?.history.warning, filterMessage].filter(Boolean).join(". ");
    this.tree.update(this.shown?.history.functions ?? [], this.filter);
  }

  private async askForFilter(): Promise<void> {
    const prompt = "Show and step through only the passes whose name contains this text";
    this.filter = (await window.showInputBox({ prompt, value: this.filter }))?.trim() ?? this.filter;
    this.updateView();
  }

  private getCursorParams(): ChangeParams {
    const { document, selection } = getActiveEditor();
    const { line, character } = selection.active;
    return { textDocument: toIdentifier(document.uri), position: { line, character } };
  }

  private getActiveChange(): ChangeParams | undefined {
    return this.changesByUri.get(window.activeTextEditor?.document.uri.toString() ?? "");
  }

  private updateChangeContext(): void {
    void commands.executeCommand("setContext", "llvet.isChange", this.getActiveChange() !== undefined);
  }

  /** In a diff, shows the adjacent one. In a dump, moves the cursor. */
  private async step(direction: Direction): Promise<void> {
    const shownChange = this.getActiveChange();
    if (shownChange) return this.showChange({ ...shownChange, direction, filter: this.filter });
    const editor = getActiveEditor();
    const params = { ...this.getCursorParams(), direction, filter: this.filter };
    const change = await this.server.sendRequest(passChangeRequest, params);
    if (!change?.position) return showStatusMessage(`no ${direction} change`);
    const position = new Position(change.position.line, change.position.character);
    editor.selection = new Selection(position, position);
    editor.revealRange(editor.selection, TextEditorRevealType.AtTop);
    showStatusMessage(`${change.pass} changed ${change.name}`);
  }

  private async showChange(params: ChangeParams): Promise<void> {
    const result = await this.server.sendRequest(passChangeRequest, { ...params, includesTexts: true });
    if (!result) return showStatusMessage(`no ${params.direction ?? "earlier"} change`);
    const node = { function: result.function, change: result.change };
    const source = { textDocument: params.textDocument, historyId: params.historyId ?? null };
    const sides = await this.views.showDiff(
      `${result.pass} on ${result.name}`,
      result.before ?? "",
      result.after ?? "",
    );
    for (const uri of sides) this.changesByUri.set(uri.toString(), { ...source, ...node });
    this.updateChangeContext();
    const isInTree = JSON.stringify(source) === JSON.stringify(this.shown?.source);
    if (isInTree && this.view.visible && params.direction) await this.view.reveal(node);
  }
}
