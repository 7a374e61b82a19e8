import { EventEmitter, Range, type TextDocumentContentProvider, type Uri, ViewColumn, window } from "vscode";
import type { TestResult } from "./protocol";

export const OUTPUT_SCHEME = "llvet-test-output";

/** What FileCheck read in the last failed run of each test, as read-only documents. */
export class ActualOutputs implements TextDocumentContentProvider {
  private readonly changed = new EventEmitter<Uri>();
  readonly onDidChange = this.changed.event;
  /** By the URI of the test. */
  private readonly outputs = new Map<string, { uri: Uri; text: string; line: number }>();

  provideTextDocumentContent(uri: Uri): string {
    return this.outputs.get(uri.query)?.text ?? "The test's last run had no failed check.";
  }

  store(test: Uri, { actualOutput: text, failures }: TestResult): void {
    const previous = this.outputs.get(test.toString());
    this.outputs.delete(test.toString());
    if (text !== null) {
      // The extension selects the highlighting.
      const path = `${test.path}.output.${/^(; ModuleID|define )/m.test(text) ? "ll" : "txt"}`;
      const uri = test.with({ scheme: OUTPUT_SCHEME, path, query: test.toString() });
      const line = failures.find((failure) => failure.outputLine !== null)?.outputLine ?? 0;
      this.outputs.set(test.toString(), { uri, text, line });
    }
    if (previous) this.changed.fire(previous.uri);
  }

  /** Selects `line`, or else the line that is closest to the first failed pattern. */
  async show(test: Uri, line?: number): Promise<void> {
    const output = this.outputs.get(test.toString());
    if (!output) return void window.showInformationMessage("The last run of this test had no failed check.");
    const start = line ?? output.line;
    const selection = new Range(start, 0, start, Number.MAX_SAFE_INTEGER);
    await window.showTextDocument(output.uri, {
      viewColumn: ViewColumn.Beside,
      preserveFocus: true,
      selection,
    });
  }
}
