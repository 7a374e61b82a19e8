import {
  CancellationTokenSource,
  Disposable,
  ProgressLocation,
  type TextEditor,
  type Uri,
  ViewColumn,
  window,
  workspace,
} from "vscode";
import type { Server } from "../server";
import { formatError, getActiveEditor, getFileName, registerCommand, toIdentifier } from "./commands";
import { type Tool, type ToolOutput, type ToolParams, toolOutputRequest } from "./protocol";
import { findTabs, type Views } from "./views";

const REFRESH_DELAY_MS = 300;
const TOOLS = {
  opt: {
    prompt: "The pipeline for opt, such as instcombine,dce, and any options",
    extension: "ll",
    comment: ";",
  },
  llc: { prompt: "The options for llc, such as -mtriple=aarch64", extension: "s", comment: "#" },
};
const lastArguments: Record<Tool, string> = { opt: "default<O2>", llc: "-O2" };

/** `undefined` if the user dismisses the prompt. */
export async function askForToolParams(
  editor: TextEditor,
  tool: Tool,
  wholeModule: boolean,
): Promise<ToolParams | undefined> {
  const input = await window.showInputBox({ prompt: TOOLS[tool].prompt, value: lastArguments[tool] });
  if (input === undefined) return undefined;
  lastArguments[tool] = input;
  const { line, character } = editor.selection.active;
  return {
    textDocument: toIdentifier(editor.document.uri),
    position: { line, character },
    wholeModule,
    arguments: input,
  };
}

export function registerToolOutput(server: Server, views: Views): Disposable {
  const outputs = new Set<LiveOutput>();
  const show = async (tool: Tool, wholeModule: boolean): Promise<void> => {
    const editor = getActiveEditor();
    const params = await askForToolParams(editor, tool, wholeModule);
    if (!params) return;
    const first = await window.withProgress(
      { location: ProgressLocation.Notification, title: `llvet: running ${tool}`, cancellable: true },
      (_, token) => server.sendRequest(toolOutputRequest, { ...params, tool }, token),
    );
    const subject = first.function ?? getFileName(editor.document.uri);
    const uri = views.create(`${subject} (${tool} ${params.arguments}).${TOOLS[tool].extension}`, "");
    const scope = first.function === null ? { wholeModule: true } : { function: first.function };
    const output = new LiveOutput(server, views, uri, { ...params, ...scope, tool });
    output.display(first);
    outputs.add(output);
    await window.showTextDocument(uri, {
      viewColumn: ViewColumn.Beside,
      preserveFocus: true,
      preview: false,
    });
  };
  return Disposable.from(
    registerCommand("showAfterPasses", () => show("opt", false)),
    registerCommand("showModuleAfterPasses", () => show("opt", true)),
    registerCommand("showAssembly", () => show("llc", false)),
    registerCommand("showModuleAssembly", () => show("llc", true)),
    workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
      for (const output of outputs) {
        if (contentChanges.length > 0 && output.params.textDocument.uri === document.uri.toString())
          output.scheduleRefresh();
      }
    }),
    window.tabGroups.onDidChangeTabs(({ closed }) => {
      for (const output of closed.length > 0 ? outputs : []) {
        if (findTabs(output.uri).length > 0) continue;
        output.cancelRefresh();
        outputs.delete(output);
      }
    }),
  );
}

/** The output of a tool, which runs again after each edit of its input. */
class LiveOutput {
  private timer: NodeJS.Timeout | undefined;
  private cancellation = new CancellationTokenSource();
  private lastText = "";

  constructor(
    private readonly server: Server,
    private readonly views: Views,
    readonly uri: Uri,
    readonly params: ToolParams & { tool: Tool },
  ) {}

  /** While the input is invalid, the last output stays below the error. */
  display({ text, messages, success }: Omit<ToolOutput, "function">): void {
    if (success) this.lastText = text;
    const lines = messages.trim() ? messages.trimEnd().split(/\r\n?|\n/) : [];
    if (!success && this.lastText) lines.push("The output below is out of date.");
    const comments = lines.map((line) => `${TOOLS[this.params.tool].comment} ${line}\n`);
    this.views.update(this.uri, comments.join("") + this.lastText);
  }

  cancelRefresh(): void {
    clearTimeout(this.timer);
    this.cancellation.cancel();
  }

  scheduleRefresh(): void {
    this.cancelRefresh();
    this.cancellation = new CancellationTokenSource();
    const { token } = this.cancellation;
    this.timer = setTimeout(async () => {
      const output = await this.server
        .sendRequest(toolOutputRequest, this.params, token)
        .catch((error: unknown) => ({ text: "", messages: formatError(error), success: false }));
      if (!token.isCancellationRequested) this.display(output);
    }, REFRESH_DELAY_MS);
  }
}
