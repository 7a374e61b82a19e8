import {
  commands,
  Disposable,
  languages,
  Position,
  Range,
  type TextDocument,
  window,
  workspace,
} from "vscode";

const SCANNED_CHARACTERS = 256 * 1024;
const LOG_LANGUAGES = ["log", "plaintext"];
/** A heading, and within a few lines the start of what LLVM prints after it. */
const DUMP_PATTERN =
  /\*\*\* (?:IR Dump |Dump of (?:Module )?IR |Final LLVM Code )(?:.{0,4096}\r?\n){0,4}?.{0,512}?(?:define .{0,512}@|; ModuleID = |; Loop:|# Machine code for )/;

export function isDump(document: TextDocument): boolean {
  const start = document.getText(new Range(new Position(0, 0), document.positionAt(SCANNED_CHARACTERS)));
  return DUMP_PATTERN.test(start) && !start.includes("RUN:");
}

/** Opens dumps named `.log` or `.txt` as LLVM IR, and keeps the context key `llvet.isDump` current. */
export function detectDumps(): Disposable {
  // Changing a language reopens the document, and the user's own later choice must stay.
  const detected = new Set<string>();
  const setLanguage = (document: TextDocument): void => {
    const key = document.uri.toString();
    const isLog = LOG_LANGUAGES.includes(document.languageId) && /\.(log|txt)$/i.test(document.uri.path);
    const isReopened = detected.has(key) && window.activeTextEditor?.document === document;
    if (!isLog || isReopened || !isDump(document)) return;
    detected.add(key);
    void languages.setTextDocumentLanguage(document, "llvm");
  };
  const setContext = (): void => {
    const document = window.activeTextEditor?.document;
    void commands.executeCommand(
      "setContext",
      "llvet.isDump",
      document?.languageId === "llvm" && isDump(document),
    );
  };
  workspace.textDocuments.forEach(setLanguage);
  setContext();
  return Disposable.from(
    workspace.onDidOpenTextDocument(setLanguage),
    workspace.onDidOpenTextDocument(setContext),
    window.onDidChangeActiveTextEditor(setContext),
  );
}
