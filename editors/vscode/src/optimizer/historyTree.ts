import { EventEmitter, ThemeIcon, type TreeDataProvider, TreeItem, TreeItemCollapsibleState } from "vscode";
import type { FunctionHistory } from "./protocol";

/** With up to this many functions, they are expanded at first. */
const MAX_EXPANDED_FUNCTIONS = 3;
const ICONS: Record<string, string> = {
  initial: "debug-start",
  first: "debug-start",
  created: "diff-added",
  deleted: "diff-removed",
  missing: "diff-removed",
  "deleted-loop": "sync",
  "changed-blocks": "sync",
};

/** A function, or with `change` one of its changes. Both are indices. */
export interface HistoryNode {
  function: number;
  change?: number;
}

/** The functions of a dump, and under each the passes that changed it. */
export class HistoryTree implements TreeDataProvider<HistoryNode> {
  private readonly changed = new EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;
  private functions: FunctionHistory[] = [];
  private filter = "";

  update(functions: FunctionHistory[], filter: string): void {
    this.functions = functions;
    this.filter = filter.toLowerCase();
    this.changed.fire();
  }

  getChildren(node?: HistoryNode): HistoryNode[] {
    if (!node) {
      const nodes = this.functions.map((_, index) => ({ function: index }));
      return nodes.filter((candidate) => this.getChildren(candidate).length > 0);
    }
    const changes = node.change === undefined ? (this.functions[node.function]?.changes ?? []) : [];
    return changes.flatMap(({ pass }, change) =>
      pass.toLowerCase().includes(this.filter) ? [{ function: node.function, change }] : [],
    );
  }

  getParent(node: HistoryNode): HistoryNode | undefined {
    return node.change === undefined ? undefined : { function: node.function };
  }

  getTreeItem(node: HistoryNode): TreeItem {
    const history = this.functions[node.function];
    const change = node.change === undefined ? undefined : history?.changes[node.change];
    const item = new TreeItem(change?.pass ?? history?.demangled ?? history?.name ?? "");
    item.id = `${node.function}/${node.change}/${history?.name}`;
    if (change) {
      item.description = [change.instructions.replace("->", "→"), change.remark].filter(Boolean).join(", ");
      item.tooltip = `${change.pass}\nInstructions: ${change.instructions || "unknown"}\nLine ${change.line + 1} of the dump`;
      item.iconPath = new ThemeIcon(ICONS[change.kind] ?? "diff-modified");
      item.command = { command: "llvet.showChange", title: "Show Change", arguments: [node] };
    } else {
      item.description = String(this.getChildren(node).length);
      item.tooltip = history?.name;
      item.iconPath = new ThemeIcon("symbol-function");
      item.collapsibleState =
        this.functions.length <= MAX_EXPANDED_FUNCTIONS
          ? TreeItemCollapsibleState.Expanded
          : TreeItemCollapsibleState.Collapsed;
    }
    return item;
  }
}
