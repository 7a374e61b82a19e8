// The requests that llvet adds to LSP.
import {
  type Range,
  RequestType,
  type TextDocumentIdentifier,
  type TextDocumentPositionParams,
} from "vscode-languageclient";

export interface Status {
  version: string;
  llvm: number;
  source: "explicit" | "checkout" | "producer" | "default";
  reason: string;
  /** The detected version, if it is newer than the server supports. */
  newerLlvm: number | null;
  supportedLlvm: number[];
}

export interface Block {
  id: number;
  name: string;
  range: Range;
  lines: string[];
  hasError: boolean;
}

export interface Edge {
  from: number;
  to: number;
  label: string | null;
  back: boolean;
}

export interface Graph {
  function: string;
  demangled: string | null;
  /** In a dump, a text such as `After GVNPass`. */
  pass: string | null;
  range: Range;
  blocks: Block[];
  edges: Edge[];
}

export const statusRequest = new RequestType<{ textDocument?: TextDocumentIdentifier }, Status, void>(
  "llvet/status",
);
export const graphRequest = new RequestType<TextDocumentPositionParams, Graph | null, void>("llvet/cfg");
