import { type Disposable, type Tab, TabInputText, window, workspace } from "vscode";

/** VS Code shows a larger file, but tells no extension of its text. */
const MAX_SYNCED_MEGABYTES = 50;

export function warnOfLargeFiles(): Disposable {
  const check = (tabs: readonly Tab[]): void => {
    // A tab whose file is gone has no size, and VS Code says so itself.
    for (const tab of tabs) warnIfLarge(tab).catch(() => {});
  };
  check(window.tabGroups.all.flatMap((group) => group.tabs));
  return window.tabGroups.onDidChangeTabs((change) => check(change.opened));
}

async function warnIfLarge({ input }: Tab): Promise<void> {
  if (!(input instanceof TabInputText) || !input.uri.path.endsWith(".ll")) return;
  const megabytes = (await workspace.fs.stat(input.uri)).size / 2 ** 20;
  if (megabytes <= MAX_SYNCED_MEGABYTES) return;
  // The file's name is left out, because a notification turns Markdown links into commands.
  await window.showWarningMessage(
    `llvet cannot check this ${Math.ceil(megabytes)} MB file: VS Code hands no file over ${MAX_SYNCED_MEGABYTES} MB to extensions. Run "llvet check" on it in a terminal. For a dump, "llvet: Show Pass History" still works.`,
  );
}
