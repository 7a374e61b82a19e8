// The requests about passes, comparisons and the user's tools.
import {
  type Position,
  RequestType,
  type TextDocumentIdentifier,
  type TextDocumentPositionParams,
} from "vscode-languageclient";

export interface DocumentParams {
  textDocument: TextDocumentIdentifier;
}

export interface ToolParams extends DocumentParams {
  position: Position;
  /** From an earlier result, so that a refresh keeps its function. */
  function?: string;
  wholeModule: boolean;
  arguments: string;
}

export type Tool = "opt" | "llc";

export interface ToolOutput {
  text: string;
  function: string | null;
  messages: string;
  success: boolean;
}

export interface Change {
  pass: string;
  kind: string;
  remark: string;
  instructions: string;
  line: number;
}

export interface FunctionHistory {
  name: string;
  demangled: string | null;
  changes: Change[];
}

export interface History {
  /** Set unless the dump is an open document. */
  historyId: number | null;
  functions: FunctionHistory[];
  warning: string | null;
}

export interface HistorySource extends DocumentParams {
  historyId?: number | null;
}

export type Direction = "next" | "previous" | "current";

export interface ChangeParams extends HistorySource {
  position?: Position;
  function?: number;
  change?: number;
  direction?: Direction;
  filter?: string;
  includesTexts?: boolean;
}

export interface ChangeResult {
  function: number;
  change: number;
  name: string;
  pass: string;
  position: Position | null;
  before: string | null;
  after: string | null;
}

export interface StrippedText {
  text: string;
  /** The start and the end of each run of source lines that `text` lacks. */
  hiddenLines: [number, number][];
}

export const passHistoryRequest = new RequestType<DocumentParams, History, void>("llvet/passHistory");
export const pipelineHistoryRequest = new RequestType<ToolParams, History, void>("llvet/pipelineHistory");
export const passChangeRequest = new RequestType<ChangeParams, ChangeResult | null, void>("llvet/passChange");
export const toolOutputRequest = new RequestType<ToolParams & { tool: Tool }, ToolOutput, void>(
  "llvet/toolOutput",
);
export const compareRequest = new RequestType<
  { old: TextDocumentIdentifier; new: TextDocumentIdentifier; debugInfo: boolean },
  { before: string; after: string },
  void
>("llvet/compare");
export const extractRequest = new RequestType<TextDocumentPositionParams, { text: string } | null, void>(
  "llvet/extract",
);
export const withoutMetadataRequest = new RequestType<DocumentParams, StrippedText, void>(
  "llvet/withoutMetadata",
);
export const disassembleRequest = new RequestType<DocumentParams, { text: string } | null, void>(
  "llvet/disassemble",
);
