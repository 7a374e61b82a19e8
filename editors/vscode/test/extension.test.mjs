// One user's session: each test starts where the one before it ended.
import assert from "node:assert/strict";
import { readFileSync, renameSync, symlinkSync, writeFileSync } from "node:fs";
import { after, before, test } from "node:test";
import { SERVER, Workbench } from "./workbench.mjs";

const MARKUP = "<img src=x onerror=alert(1)>";
const LOOP = `define i32 @sum(i32 %count) {
entry:
  br label %loop
loop:
  %index = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %index, 1
  %more = icmp ult i32 %next, %count
  br i1 %more, label %loop, label %"${MARKUP}"
"${MARKUP}":
  ret i64 0
}
`;

/** `%loop` is a prefix of another label, and the last lines have errors that unsafe fixes would repair. */
const UNFINISHED_LOOP = `define i32 @count(i32 %n) {
entry:
  br label %loop.preheader
loop.preheader:
  br label %loop
loop:
  %i = phi i32 [ 0, %loop.preheader ], [ %i.next, %latch ]
  %i.next = add i32 %i, 1
  %d = icmp eq i32 %i.next, %n
  br i1 %d, label %exit, label %latch
latch:
  br label %lop
exit:
  %r = call i32 @count(i32 %i, i32 %n)
  ret i32 %i
}`;
/** For lines of `UNFINISHED_LOOP`, the suggestion that Enter must not accept. */
const LONGER_SUGGESTIONS = new Map([
  ["  br label %loop", "%loop.preheader"],
  ["  ret i32 %i", "%i.next"],
]);
const PRODUCED = '!llvm.ident = !{!0}\n!0 = !{!"clang version 19.1.7"}\n';

/** Block N is on lines 2N + 2 and 2N + 3. It leaves for the last or, at every tenth, loops back. */
function manyBlocks(count) {
  const blocks = Array.from({ length: count - 1 }, (_, index) => {
    const other = index % 10 === 9 ? index - 3 : count - 1;
    return `b${index}:\n  br i1 %c, label %b${index + 1}, label %b${other}\n`;
  });
  return `define void @many(i1 %c) {\n${blocks.join("")}b${count - 1}:\n  ret void\n}\n`;
}

const code = new Workbench();
const block = (name) =>
  code.graph.locator(".block").filter({ has: code.graph.getByText(name, { exact: true }) });
const currentBlock = (name) => block(name).and(code.graph.locator(".current")).waitFor();

const step = (name, body) => test(name, () => code.runStep(name, body));

before(() =>
  code.start({
    "vp-icmp.ll": readFileSync("../../examples/vp-icmp.ll"),
    "loop.ll": LOOP,
    "typed.ll": "",
    "produced.ll": PRODUCED,
    "llvet.toml": '[[link]]\nfiles = ["caller.ll", "callee.ll"]\n',
    "caller.ll": "@count = external global i64\n",
    "callee.ll": "@count = global i32 0\n",
    "unopened.ll": "@only_indexed = global i8 0\n",
    "many.ll": manyBlocks(1000),
    "huge.ll": `;${" ".repeat(1022)}\n`.repeat(51 * 1024),
    ".vscode/settings.json": JSON.stringify({ "llvet.server.path": "./chosen-by-the-workspace" }),
  }),
);
after(() => code.stop());

step("the bundled server runs, whatever an untrusted workspace names", async () => {
  await code.open("vp-icmp.ll");
  await code.waitForStatus("Restricted Mode");
  await code.waitForStatus(/llvet: LLVM \d+ \(default\)/);
  await code.run("View: Toggle Primary Side Bar Visibility");
});

step("the wrong intrinsic is underlined and explained", async () => {
  await code.waitForErrors(1);
  await code.page.locator(".squiggly-error").first().waitFor();
  await code.goTo(2, 12);
  await code.showHover("expected '<vscale x 2 x i1>'");
  await code.page.keyboard.press("Escape");
  await code.goTo(2, 35);
  await code.showHover(/vscale\sx\s2\sx\si1/, ".monaco-tokenized-source");
  await code.screenshot("hover-dark");
  await code.page.keyboard.press("Escape");
});

step("the quick fix clears the error", async () => {
  await code.goTo(2, 12);
  await code.showActions("Quick Fix", /./);
  await code.screenshot("fix-dark");
  await code.page.keyboard.press("Enter");
  await code.waitForErrors(0);
  await code.page.locator(".view-line", { hasText: "zext" }).waitFor();
});

step("the lens opens the graph, and a click jumps to the block", async () => {
  await code.page.locator(".codelens-decoration a", { hasText: /graph/i }).click();
  await block("compare").click();
  await code.waitForStatus("Ln 9, Col 1");
  await currentBlock("compare");
  await code.screenshot("graph-dark");
});

step("the graph marks errors and back edges, and markup stays text", async () => {
  await code.open("loop.ll");
  await code.graph.locator(".block.error .name", { hasText: MARKUP }).waitFor();
  assert.equal(await code.graph.locator("img").count(), 0);
  assert.equal(await code.graph.locator(".edge.back").count(), 1);
  assert.equal(await code.graph.locator(".label").count(), 2);
});

step("the graph follows the theme, the cursor and edits", async () => {
  await code.configure({ "workbench.colorTheme": "Light Modern" });
  await code.graph.locator("body.vscode-light").waitFor();
  await code.waitForEditor("loop.ll");
  await code.goTo(6, 3);
  await currentBlock("loop");
  await code.screenshot("graph-light");
  await code.goTo(10, 10);
  await code.press("Backspace", "Backspace");
  await code.insertText("32");
  await code.graph.locator(".block:not(.error)", { hasText: "ret i32 0" }).waitFor();
});

step("the lens keeps a cursor that is in its function", async () => {
  await code.page.locator(".tab", { hasText: "Control flow" }).click({ button: "middle" });
  await code.page.locator("iframe.webview").waitFor({ state: "detached" });
  await code.goTo(6, 3);
  await code.page.locator(".codelens-decoration a", { hasText: /graph/i }).click();
  await currentBlock("loop");
  await code.waitForStatus("Ln 6, Col 3");
});

step("a graph of 1,000 blocks can be followed, clicked and zoomed", async () => {
  await code.open("many.ll");
  await code.graph.getByText("1000 blocks,").waitFor();
  await code.goTo(1402, 1);
  await currentBlock("b700");
  await block("b701").click();
  await code.waitForStatus("Ln 1404, Col 1");
  await code.graph.getByText("false → b999").first().waitFor();
  await code.screenshot("many-blocks");
  const near = await block("b701").boundingBox();
  await code.graph.locator("#zoom-out").click();
  assert.ok((await block("b701").boundingBox()).width < near.width);
});

step("typing with suggestions open and saving with fix-on-save keep the typed text", async () => {
  await code.page.locator(".tab", { hasText: "Control flow" }).click({ button: "middle" });
  await code.configure({
    "editor.autoIndent": "none",
    "editor.codeActionsOnSave": { "source.fixAll": "explicit" },
  });
  await code.open("typed.ll");
  const suggestions = code.page.locator(".suggest-widget.visible .monaco-list-row");
  for (const [index, line] of UNFINISHED_LOOP.split("\n").entries()) {
    if (index > 0) await code.page.keyboard.press("Enter");
    const suggestion = LONGER_SUGGESTIONS.get(line);
    const sigilIndex = suggestion ? line.lastIndexOf("%") : line.length;
    await code.page.keyboard.type(line.slice(0, sigilIndex));
    if (!suggestion) continue;
    // Each key from the sigil on waits for the list, so the typing speed has no effect on it.
    await code.page.keyboard.press("Escape");
    await suggestions.first().waitFor({ state: "hidden" });
    for (const character of line.slice(sigilIndex)) {
      await code.page.keyboard.type(character);
      await suggestions.filter({ hasText: suggestion }).waitFor();
    }
  }
  await code.page.locator(".squiggly-error").first().waitFor();
  assert.equal(await code.save("typed.ll"), UNFINISHED_LOOP);
});

step("fix-on-save applies a safe fix", async () => {
  await code.press("Control+A");
  await code.insertText("declare i8 @llvm.ctpop.i32(i8)");
  await code.page.locator(".tab.active.dirty").waitFor();
  assert.equal(await code.save("typed.ll"), "declare i8 @llvm.ctpop.i8(i8)");
});

step("the status bar explains the version, and opens a picker", async () => {
  await code.open("produced.ll");
  await code.waitForStatus("llvet: LLVM 19 (producer)");
  const item = code.page.locator(".statusbar-item", { hasText: "llvet:" });
  assert.match(await item.getAttribute("aria-label"), /clang 19\.1\.7/);
  for (const [choice, expected] of [
    ["LLVM 23", "LLVM 23 (explicit)"],
    ["Automatic", "LLVM 19 (producer)"],
  ]) {
    await item.click();
    await code.page.locator(".quick-input-title", { hasText: "Select LLVM Version" }).waitFor();
    await code.select(choice, choice);
    await code.waitForStatus(expected);
  }
});

step("a symbol search finds an unopened file", async () => {
  await code.pick("#only_indexed", "@only_indexed");
  await code.waitForEditor("unopened.ll");
});

step("an edit of a linked definition clears the warning on its declaration", async () => {
  const warnings = code.page.locator('[id="status.problems"][aria-label*="Warnings: 1"]');
  await code.open("caller.ll");
  await warnings.waitFor();
  await code.press("Control+Home");
  await code.press("F12");
  await code.waitForEditor("callee.ll");
  await code.press("Control+A");
  await code.insertText("@count = global i64 0");
  await warnings.waitFor({ state: "detached" });
  await code.save("callee.ll");
});

step("an error in llvet.toml is shown again when it returns", async () => {
  const writeConfig = (text) => {
    writeFileSync(`${code.home}/llvet.toml`, text);
    renameSync(`${code.home}/llvet.toml`, `${code.workspaceDirectory}/llvet.toml`);
  };
  for (const version of [17, 18]) {
    writeConfig("lvm = 19");
    await code.waitForNotification("unknown field `lvm`");
    await code.run("Notifications: Clear All Notifications");
    await code.page.locator(".notification-toast").first().waitFor({ state: "hidden" });
    writeConfig(`llvm = ${version}`);
    await code.waitForStatus(`LLVM ${version} (explicit)`);
  }
  writeConfig("");
  await code.waitForStatus("(default)");
});

step("a setting applies without a restart", async () => {
  await code.open("loop.ll");
  await code.configure({ "llvet.llvm": 19 });
  await code.waitForStatus("llvet: LLVM 19");
});

step("a trusted workspace names the server, and a missing one is reported", async () => {
  await code.run("Workspaces: Manage Workspace Trust");
  await code.page
    .getByRole("button", { name: /^Trust\b/ })
    .first()
    .click();
  await code.waitForNotification("llvet could not start its server");
  await code.page.getByRole("button", { name: /^Close Modal/ }).click();
  await code.open("loop.ll");
  await code.waitForStatus("llvet: stopped");
  assert.equal(await code.page.locator(".notification-toast", { hasText: "failed" }).count(), 0);
});

step("a restart finds the server once it is there", async () => {
  symlinkSync(SERVER, `${code.workspaceDirectory}/chosen-by-the-workspace`);
  await code.run("llvet: Restart Server");
  await code.waitForStatus("llvet: LLVM 19");
});

step("an untitled buffer is checked", async () => {
  await code.configure({});
  await code.waitForErrors(0);
  await code.run("File: New Untitled Text File");
  await code.waitForEditor("untitled:");
  await code.run("Change Language Mode");
  await code.page.getByPlaceholder("Select Language Mode").waitFor();
  await code.select("LLVM IR", "LLVM IR");
  await code.insertText("define i32 @f() { ret i64 0 }");
  await code.waitForErrors(1);
});

step("a file that VS Code does not hand over is reported", async () => {
  await code.pick("huge.ll", "huge.ll");
  await code.page.getByText("Open Anyway").click();
  await code.waitForNotification("VS Code hands no file over 50 MB");
});
