// Runs lit tests through the server, from the Test Explorer, code lenses and commands.
import {
  type CancellationToken,
  CancellationTokenSource,
  commands,
  Disposable,
  Location,
  ProgressLocation,
  Range,
  type TestItem,
  TestMessage,
  type TestRun,
  TestRunProfileKind,
  TestRunRequest,
  tests,
  Uri,
  WorkspaceEdit,
  window,
  workspace,
} from "vscode";
import { type Range as ProtocolRange, TextDocumentEdit } from "vscode-languageclient";
import type { Server } from "../server";
import { ActualOutputs, OUTPUT_SCHEME } from "./actualOutput";
import { runTestRequest, type TestResult, updateChecksRequest } from "./protocol";
import { TestTree } from "./tree";

const STATUS_MESSAGE_MS = 8000;

export function registerTesting(server: Server): Disposable {
  const controller = tests.createTestController("llvet", "LLVM IR tests");
  const tree = new TestTree(controller);
  const outputs = new ActualOutputs();

  async function runItem(run: TestRun, item: TestItem, token: CancellationToken, line?: number) {
    const uri = item.uri as Uri;
    const start = performance.now();
    run.started(item);
    const parameters = { textDocument: { uri: uri.toString() }, line };
    const result = await server.sendRequest(runTestRequest, parameters, token).catch((error: Error) => {
      if (token.isCancellationRequested) run.skipped(item);
      else run.errored(item, new TestMessage(error.message));
      return error;
    });
    if (!(result instanceof Error)) {
      outputs.store(uri, result);
      recordResult(run, item, result, performance.now() - start);
    }
    return result;
  }

  const profile = controller.createRunProfile("Run", TestRunProfileKind.Run, async (request, token) => {
    const run = controller.createTestRun(request);
    const items: TestItem[] = [];
    for await (const item of tree.listTests(request.include, request.exclude ?? [])) {
      if (token.isCancellationRequested) break;
      items.push(item);
      run.enqueued(item);
    }
    for (const item of items) if (!token.isCancellationRequested) await runItem(run, item, token);
    run.end();
  });

  /** Unlike the Test Explorer, a command has no view of its own for the outcome. */
  async function runTest(uri: Uri, line?: number): Promise<void> {
    const document = await workspace.openTextDocument(uri);
    const savesFirst = workspace.getConfiguration("testing").get("saveBeforeTest");
    if (savesFirst && document.isDirty && !document.isUntitled) await document.save();
    const item = tree.getTest(uri);
    const run = controller.createTestRun(new TestRunRequest([item], undefined, profile));
    const cancellation = new CancellationTokenSource();
    run.token.onCancellationRequested(() => cancellation.cancel());
    const result = await showProgress(`Running ${item.label}`, (token) => {
      token.onCancellationRequested(() => cancellation.cancel());
      return runItem(run, item, cancellation.token, line);
    });
    run.end();
    if (cancellation.token.isCancellationRequested) return;
    if (result instanceof Error) return void window.showErrorMessage(result.message);
    const icon = result.failures.length > 0 ? "error" : "pass";
    window.setStatusBarMessage(`$(${icon}) ${result.status}: ${item.label}`, STATUS_MESSAGE_MS);
    if (icon === "pass" && result.notes.length > 0)
      void window.showInformationMessage(result.notes.join("; "));
  }

  async function updateChecks(uri: Uri): Promise<void> {
    const document = await workspace.openTextDocument(uri);
    const version = document.version;
    const { edit, warnings } = await showProgress("Updating checks", (token) =>
      server.sendRequest(updateChecksRequest, { textDocument: { uri: uri.toString() } }, token),
    );
    if (document.version !== version) throw new Error("the file changed while the script ran");
    const changes = new WorkspaceEdit();
    for (const change of edit?.documentChanges?.filter(TextDocumentEdit.is) ?? []) {
      for (const it of change.edits) if ("newText" in it) changes.replace(uri, toRange(it.range), it.newText);
    }
    await workspace.applyEdit(changes);
    window.setStatusBarMessage(edit ? "Updated the checks" : "The checks are up to date", STATUS_MESSAGE_MS);
    if (warnings.length > 0) void window.showWarningMessage(warnings.join(" "));
  }

  return Disposable.from(
    controller,
    tree.watch(),
    workspace.registerTextDocumentContentProvider(OUTPUT_SCHEME, outputs),
    registerFileCommand("llvet.runTest", runTest),
    registerFileCommand("llvet.updateChecks", updateChecks),
    registerFileCommand("llvet.showTestOutput", (uri, line) => outputs.show(uri, line)),
  );
}

/** A code lens passes a URI string and maybe a line, a menu a `Uri`, and the palette nothing. */
function registerFileCommand(name: string, run: (uri: Uri, line?: number) => Promise<void>): Disposable {
  return commands.registerCommand(name, async (target?: Uri | string, line?: unknown) => {
    const uri =
      typeof target === "string" ? Uri.parse(target) : (target ?? window.activeTextEditor?.document.uri);
    try {
      if (uri) await run(uri, typeof line === "number" ? line : undefined);
    } catch (error) {
      if (error instanceof Error && !/cancel/i.test(error.message))
        void window.showErrorMessage(error.message);
    }
  });
}

function showProgress<T>(title: string, work: (token: CancellationToken) => Promise<T>): Thenable<T> {
  const options = {
    location: ProgressLocation.Notification,
    title: title.replaceAll("](", "] ("),
    cancellable: true,
  };
  return window.withProgress(options, (_, token) => work(token));
}

function recordResult(run: TestRun, item: TestItem, result: TestResult, duration: number): void {
  const log = [`${result.status}: ${item.label}`, ...result.notes.map((note) => `note: ${note}`), result.log];
  // The output is shown in a terminal, where a test's control characters must stay text.
  const text = log.join("\n").replace(/[^\P{Cc}\n\t]/gu, "?");
  run.appendOutput(`${text.replaceAll("\n", "\r\n")}\r\n`, undefined, item);
  const messages = result.failures.map((failure) => {
    const message = new TestMessage(failure.message);
    message.location = new Location(item.uri as Uri, toRange(failure.range));
    return message;
  });
  if (result.status === "UNSUPPORTED") run.skipped(item);
  else if (result.status === "UNRESOLVED") run.errored(item, messages, duration);
  else if (messages.length > 0) run.failed(item, messages, duration);
  else run.passed(item, duration);
}

function toRange({ start, end }: ProtocolRange): Range {
  return new Range(start.line, start.character, end.line, end.character);
}
