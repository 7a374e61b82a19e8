// The requests that run and update lit tests.
import {
  type Range,
  RequestType,
  type TextDocumentIdentifier,
  type WorkspaceEdit,
} from "vscode-languageclient";

export interface TestFailure {
  range: Range;
  message: string;
  /** The closest line of the actual output. */
  outputLine: number | null;
}

export interface TestResult {
  status: "PASS" | "XFAIL" | "UNSUPPORTED" | "FAIL" | "XPASS" | "UNRESOLVED";
  failures: TestFailure[];
  notes: string[];
  log: string;
  actualOutput: string | null;
}

interface TestParams {
  textDocument: TextDocumentIdentifier;
  line?: number | undefined;
}

export const runTestRequest = new RequestType<TestParams, TestResult, void>("llvet/runTest");
export const updateChecksRequest = new RequestType<
  TestParams,
  { edit: WorkspaceEdit | null; warnings: string[] },
  void
>("llvet/updateChecks");
