import { execFile } from "node:child_process";
import { promisify } from "node:util";
import {
  type CancellationToken,
  commands,
  EventEmitter,
  type ExtensionContext,
  type LogOutputChannel,
  type Position,
  type TextDocument,
  window,
  workspace,
} from "vscode";
import {
  DidChangeConfigurationNotification,
  LanguageClient,
  type RequestType,
  State,
  type StaticFeature,
} from "vscode-languageclient/node";
import { type Graph, graphRequest, type Status, statusRequest } from "./protocol";
import { createSyncFilter } from "./syncFilter";

const VERSION_TIMEOUT_MS = 20_000;

/** Tells the server which of our commands its code actions and lenses can call. */
const COMMANDS_FEATURE: StaticFeature = {
  fillClientCapabilities(capabilities) {
    const llvetCommands = ["llvet.extractFunction", "llvet.runTest"];
    capabilities.experimental = { ...capabilities.experimental, llvetCommands };
  },
  initialize: () => {},
  getState: () => ({ kind: "static" }),
  clear: () => {},
};

/** The `llvet server` process and the client that talks to it. */
export class Server {
  readonly log: LogOutputChannel = window.createOutputChannel("llvet", { log: true });
  private readonly stateChanged = new EventEmitter<void>();
  readonly onDidChangeState = this.stateChanged.event;
  private client: LanguageClient | undefined;
  private lastRestart: Promise<void> | undefined;

  constructor(private readonly context: ExtensionContext) {
    context.subscriptions.push(this.log, this.stateChanged);
  }

  get state(): State {
    return this.client?.state ?? State.Stopped;
  }

  /** Restarts run one after another, so that there are never two servers. */
  restart(): Promise<void> {
    this.lastRestart = (this.lastRestart ?? Promise.resolve())
      .then(() => this.stop())
      .then(() => this.start());
    return this.lastRestart;
  }

  ensureStarted(): Promise<void> {
    return this.lastRestart ?? this.restart();
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    await client
      ?.dispose()
      .catch((error: unknown) => this.log.warn(`The server did not stop cleanly: ${error}`));
  }

  /** The client's own `synchronize` would race with the restart after a change of the path. */
  async sendSettings(): Promise<void> {
    await this.lastRestart;
    if (!this.client?.isRunning()) return;
    const settings = { llvet: workspace.getConfiguration().get("llvet") };
    await this.client.sendNotification(DidChangeConfigurationNotification.type, { settings });
    this.stateChanged.fire();
  }

  async status(document?: TextDocument): Promise<Status | undefined> {
    if (!this.client?.isRunning()) return undefined;
    const textDocument = document && this.client.code2ProtocolConverter.asTextDocumentIdentifier(document);
    return this.client.sendRequest(statusRequest, textDocument ? { textDocument } : {});
  }

  async graph(document: TextDocument, position: Position): Promise<Graph | null> {
    await this.ensureStarted();
    if (!this.client?.isRunning()) throw new Error("the llvet server is not running");
    const parameters = this.client.code2ProtocolConverter.asTextDocumentPositionParams(document, position);
    return this.client.sendRequest(graphRequest, parameters);
  }

  async sendRequest<Params, Result>(
    type: RequestType<Params, Result, void>,
    params: Params,
    token?: CancellationToken,
  ): Promise<Result> {
    await this.ensureStarted();
    if (!this.client?.isRunning()) throw new Error("the llvet server is not running");
    return this.client.sendRequest(type.method, params, ...(token ? [token] : []));
  }

  private async start(): Promise<void> {
    // VS Code withholds an untrusted workspace's value: see `restrictedConfigurations`.
    const command =
      workspace.getConfiguration("llvet").get<string>("server.path") ||
      this.context.asAbsolutePath(process.platform === "win32" ? "dist/llvet.exe" : "dist/llvet");
    // A command can be found in the working directory, which an untrusted workspace must not supply.
    const trustedRoot = workspace.isTrusted ? workspace.workspaceFolders?.[0]?.uri : undefined;
    const cwd = trustedRoot?.scheme === "file" ? trustedRoot.fsPath : this.context.extensionPath;
    try {
      // One clear message, where the client would retry and show several.
      const { stdout } = await promisify(execFile)(command, ["--version"], {
        cwd,
        timeout: VERSION_TIMEOUT_MS,
      });
      this.log.info(`Starting ${command} (${stdout.trim()})`);
      this.client = new LanguageClient(
        "llvet",
        { command, args: ["server"], options: { cwd } },
        {
          documentSelector: [{ language: "llvm" }],
          middleware: createSyncFilter(),
          initializationOptions: () => ({
            ...workspace.getConfiguration().get<object>("llvet"),
            graphLens: true,
            workspaceTrusted: workspace.isTrusted,
          }),
          outputChannel: this.log,
        },
      );
      this.client.registerFeature(COMMANDS_FEATURE);
      this.client.onDidChangeState(() => this.stateChanged.fire());
      await this.client.start();
    } catch (error) {
      this.log.error(`Could not start ${command}: ${error}`);
      void this.reportFailure();
    }
    this.stateChanged.fire();
  }

  private async reportFailure(): Promise<void> {
    const choice = await window.showErrorMessage(
      "llvet could not start its server. Check the setting llvet.server.path, or install the extension that was built for this platform.",
      "Open Setting",
      "Show Log",
    );
    if (choice === "Open Setting")
      await commands.executeCommand("workbench.action.openSettings", "llvet.server.path");
    if (choice === "Show Log") this.log.show();
  }
}
