import {
  Disposable,
  type ExtensionContext,
  languages,
  Position,
  Range,
  Selection,
  type TextDocument,
  type TextEditor,
  Uri,
  ViewColumn,
  type WebviewPanel,
  window,
  workspace,
} from "vscode";
import type * as lsp from "vscode-languageclient";
import type { Graph } from "../protocol";
import type { Server } from "../server";
import { clipped, Layout } from "./layout";
import { graphPage } from "./page";
import type { FromWebview, PanelState, ToWebview } from "./scene";
import { GraphSource } from "./source";

const VIEW_TYPE = "llvet.graph";
const TITLE = "Control flow";
const MAX_TITLE_COLUMNS = 32;
const REFRESH_DELAY_MS = 150;
/** The layout of a larger function takes long enough to be announced. */
const MAX_QUICK_BLOCKS = 100;

interface Shown {
  graph: Graph;
  key: string;
  document: TextDocument;
  version: number;
}

/** The one graph view. */
export class GraphPanel {
  private static open: GraphPanel | undefined;
  private readonly source = new GraphSource();
  private readonly layout: Layout;
  private shown: Shown | undefined;
  private timer: NodeJS.Timeout | undefined;
  private refreshing = new AbortController();

  /** A cursor that is outside the function at `position` moves there. */
  static async show(
    context: ExtensionContext,
    server: Server,
    editor: TextEditor,
    position?: lsp.Position,
  ): Promise<void> {
    if (position) {
      const target = toPosition(position);
      // The refresh reports an error.
      const graph = await server.graph(editor.document, target).catch(() => null);
      if (!graph || !toRange(graph.range).contains(editor.selection.active))
        editor.selection = new Selection(target, target);
    }
    const options = { viewColumn: ViewColumn.Beside, preserveFocus: true };
    GraphPanel.open ??= new GraphPanel(context, server, window.createWebviewPanel(VIEW_TYPE, TITLE, options));
    GraphPanel.open.panel.reveal(undefined, true);
    GraphPanel.open.source.follow(editor);
  }

  /** Restores the panel after a reload of the window. */
  static registerSerializer(context: ExtensionContext, server: Server): Disposable {
    return window.registerWebviewPanelSerializer(VIEW_TYPE, {
      async deserializeWebviewPanel(panel, state: PanelState | undefined) {
        // The file may have been deleted.
        const document =
          state && (await workspace.openTextDocument(Uri.parse(state.uri)).then(undefined, () => undefined));
        // A hidden tab is restored only when it is shown, which can be after a new panel was opened.
        GraphPanel.open?.panel.dispose();
        GraphPanel.open = new GraphPanel(context, server, panel);
        if (state && document) GraphPanel.open.source.setAnchor(document, state.anchor);
        else GraphPanel.open.source.followVisibleEditor();
      },
    });
  }

  private constructor(
    context: ExtensionContext,
    private readonly server: Server,
    private readonly panel: WebviewPanel,
  ) {
    const assets = Uri.joinPath(context.extensionUri, "dist", "webview");
    this.layout = new Layout(context.asAbsolutePath("dist/layoutWorker.js"));
    panel.webview.options = { enableScripts: true, localResourceRoots: [assets] };
    panel.webview.html = graphPage(panel.webview, assets);
    const subscriptions = Disposable.from(
      this.source,
      this.layout,
      this.source.onDidChange(() => this.update()),
      panel.webview.onDidReceiveMessage((message: FromWebview) => this.receive(message)),
      languages.onDidChangeDiagnostics(({ uris }) => {
        if (uris.some((uri) => `${uri}` === `${this.source.document?.uri}`)) this.refreshSoon();
      }),
      server.onDidChangeState(() => this.refreshSoon()),
    );
    panel.onDidDispose(() => {
      GraphPanel.open = undefined;
      this.cancelRefresh();
      subscriptions.dispose();
    });
  }

  /** The graph on display, if its ranges hold for the text in the editor. */
  private get freshGraph(): Graph | undefined {
    const { shown, source } = this;
    if (!shown || shown.document !== source.document || shown.document.isClosed) return undefined;
    return shown.version === shown.document.version ? shown.graph : undefined;
  }

  private update(): void {
    const graph = this.freshGraph;
    if (graph && this.findCursorIn(graph) && !this.timer) {
      this.send({ kind: "cursor", current: this.blockAtCursor(graph) });
    } else {
      this.refreshSoon();
    }
  }

  private cancelRefresh(): void {
    clearTimeout(this.timer);
    this.refreshing.abort();
  }

  /** `timer` stays set until the refresh has ended. */
  private refreshSoon(): void {
    this.cancelRefresh();
    this.refreshing = new AbortController();
    const { signal } = this.refreshing;
    this.timer = setTimeout(async () => {
      try {
        if (this.panel.visible) await this.refresh(signal);
      } catch (error) {
        if (signal.aborted) return;
        this.showNotice(`The graph cannot be drawn: ${error instanceof Error ? error.message : error}.`);
      }
      this.timer = undefined;
    }, REFRESH_DELAY_MS);
  }

  private async refresh(signal: AbortSignal): Promise<void> {
    const { document, editor, anchor } = this.source;
    if (!document || document.isClosed) return this.showNotice("Open an LLVM IR file to see its graph.");
    let graph = editor && (await this.server.graph(document, editor.selection.active));
    graph ??= anchor && (await this.server.graph(document, anchor));
    signal.throwIfAborted();
    if (!graph) return this.showNotice("Put the cursor in a function to see its graph.");

    const key = `${document.uri} ${graph.function} ${graph.pass}`;
    if (key !== this.shown?.key && graph.blocks.length > MAX_QUICK_BLOCKS)
      this.showNotice(`Laying out ${graph.blocks.length} blocks…`);
    const scene = await this.layout.scene(graph, key, signal);
    signal.throwIfAborted();
    const state = { uri: `${document.uri}`, anchor: document.offsetAt(toPosition(graph.range.start)) };
    this.source.setAnchor(document, state.anchor);
    this.shown = { graph, key, document, version: document.version };
    const pass = graph.pass ? ` (${clipped(graph.pass, MAX_TITLE_COLUMNS)})` : "";
    this.panel.title = `${TITLE}: ${clipped(scene.function, MAX_TITLE_COLUMNS)}${pass}`;
    this.send({ kind: "scene", scene, state, current: this.blockAtCursor(graph) });
  }

  private showNotice(text: string): void {
    this.shown = undefined;
    this.panel.title = TITLE;
    this.send({ kind: "notice", text });
  }

  private findCursorIn(graph: Graph): Position | undefined {
    const cursor = this.source.editor?.selection.active;
    return cursor && toRange(graph.range).contains(cursor) ? cursor : undefined;
  }

  private blockAtCursor(graph: Graph): number | undefined {
    const cursor = this.findCursorIn(graph);
    return cursor && graph.blocks.findLast((block) => block.range.start.line <= cursor.line)?.id;
  }

  private async receive(message: FromWebview): Promise<void> {
    // The page is reloaded each time its tab comes to the front.
    if (message.kind === "ready") return this.refreshSoon();
    const block = this.freshGraph?.blocks.find(({ id }) => id === message.block);
    const { document, editor } = this.source;
    if (!block || !document) return;
    const start = toPosition(block.range.start);
    await window.showTextDocument(document, {
      viewColumn: editor?.viewColumn ?? ViewColumn.One,
      selection: new Range(start, start),
    });
  }

  private send(message: ToWebview): void {
    void this.panel.webview.postMessage(message);
  }
}

function toPosition({ line, character }: lsp.Position): Position {
  return new Position(line, character);
}

function toRange({ start, end }: lsp.Range): Range {
  return new Range(toPosition(start), toPosition(end));
}
