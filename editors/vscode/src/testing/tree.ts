import { posix } from "node:path";
import {
  Disposable,
  Range,
  type TestController,
  type TestItem,
  type TestItemCollection,
  type TextDocument,
  Uri,
  workspace,
} from "vscode";

const RUN_LINE = /^\s*(?:(?:;|#|\/\/).*)?RUN:/m;
/** Only this much of an open document is searched for a `RUN` line at each save. */
const MAX_SEARCHED_LINES = 2000;
const MAX_TEST_BYTES = 32 << 20;

/** The Test Explorer's items. A file is read only when its directory is expanded or run. */
export class TestTree {
  /** The `.ll` files that have not been read yet, by the id of their directory's item. */
  private readonly unreadFiles = new Map<string, Uri[]>();
  private readonly pendingReads = new Map<string, Promise<unknown>>();

  constructor(private readonly controller: TestController) {
    controller.resolveHandler = (item) => (item ? this.readDirectory(item) : this.discoverFiles());
    controller.refreshHandler = () => this.discoverFiles();
  }

  /** Keeps the items up to date with open documents and deleted files. */
  watch(): Disposable {
    const update = (document: TextDocument) => {
      if (document.languageId !== "llvm" || document.uri.scheme !== "file") return;
      const isTest = RUN_LINE.test(document.getText(new Range(0, 0, MAX_SEARCHED_LINES, 0)));
      if (isTest) this.getTest(document.uri);
      else if (document.lineCount <= MAX_SEARCHED_LINES) this.remove(document.uri);
    };
    workspace.textDocuments.forEach(update);
    const watcher = workspace.createFileSystemWatcher("**/*.ll", true, true, false);
    return Disposable.from(
      watcher,
      watcher.onDidDelete((uri) => this.remove(uri)),
      workspace.onDidOpenTextDocument(update),
      workspace.onDidSaveTextDocument(update),
    );
  }

  /** Creates the item if there is none. */
  getTest(uri: Uri): TestItem {
    const item = this.getItem(uri);
    item.range ??= new Range(0, 0, 0, 0);
    return item;
  }

  /** The tests at or below `items`, or all tests, except those at or below `excluded`. */
  async *listTests(
    items: Iterable<TestItem> | undefined,
    excluded: readonly TestItem[],
  ): AsyncGenerator<TestItem> {
    if (!items) await this.discoverFiles();
    for (const item of items ?? listItems(this.controller.items)) {
      if (excluded.includes(item)) continue;
      if (item.range) yield item;
      await this.readDirectory(item);
      yield* this.listTests(listItems(item.children), excluded);
    }
  }

  private async discoverFiles(): Promise<void> {
    // lit's suites keep their data files in `Inputs`.
    const files = await workspace.findFiles("**/*.ll", "**/{Inputs,Output,node_modules}/**");
    this.unreadFiles.clear();
    for (const uri of files) {
      const directory = this.getItem(getParent(uri));
      directory.canResolveChildren = true;
      const siblings = this.unreadFiles.get(directory.id) ?? [];
      siblings.push(uri);
      this.unreadFiles.set(directory.id, siblings);
    }
  }

  private async readDirectory({ id }: TestItem): Promise<void> {
    const readFile = async (uri: Uri) => {
      if ((await workspace.fs.stat(uri)).size > MAX_TEST_BYTES) return;
      if (RUN_LINE.test(new TextDecoder().decode(await workspace.fs.readFile(uri)))) this.getTest(uri);
    };
    const uris = this.unreadFiles.get(id);
    if (uris) this.pendingReads.set(id, Promise.allSettled(uris.map(readFile)));
    this.unreadFiles.delete(id);
    await this.pendingReads.get(id);
  }

  private getItem(uri: Uri): TestItem {
    const siblings = hasParentItem(uri) ? this.getItem(getParent(uri)).children : this.controller.items;
    let item = siblings.get(uri.toString());
    if (!item) {
      item = this.controller.createTestItem(uri.toString(), posix.basename(uri.path), uri);
      siblings.add(item);
    }
    return item;
  }

  private remove(uri: Uri): void {
    const findSiblings = (child: Uri): TestItemCollection | undefined => {
      if (!hasParentItem(child)) return this.controller.items;
      return findSiblings(getParent(child))?.get(getParent(child).toString())?.children;
    };
    findSiblings(uri)?.delete(uri.toString());
  }
}

function getParent(uri: Uri): Uri {
  return Uri.joinPath(uri, "..");
}

function hasParentItem(uri: Uri): boolean {
  const root = workspace.getWorkspaceFolder(uri)?.uri;
  return root !== undefined && uri.path.length > root.path.length;
}

function listItems(collection: TestItemCollection): TestItem[] {
  return [...collection].map(([, item]) => item).sort((a, b) => a.label.localeCompare(b.label));
}
