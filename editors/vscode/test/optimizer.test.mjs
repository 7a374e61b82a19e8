// Pass histories, comparisons, live output, bitcode, revisions and graphs,
// with the tools in $LLVET_LLVM_DIR/22/bin.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { after, before, test } from "node:test";
import { Workbench } from "./workbench.mjs";

assert.ok(process.env.LLVET_LLVM_DIR, "LLVET_LLVM_DIR is not set");
const TOOLS = `${process.env.LLVET_LLVM_DIR}/22/bin`;
const SOURCE = readFileSync("test/fixtures/sum.ll", "utf8");

/** Too long to fit at a readable scale. Block N is on lines 2N + 5 and 2N + 6. */
const DISPATCH = `define void @_ZN2vm8dispatchEi(i32 %op) {
entry:
  switch i32 %op, label %b0 [ i32 1, label %b1 i32 2, label %b2 i32 3, label %b1 ]

${Array.from({ length: 20 }, (_, index) => `b${index}:\n  br label %b${index + 1}\n`).join("")}b20:
  ret void
}
`;

/** Byte column 12 of `located.txt` is its tenth character. */
const LOCATED = `define void @f() {
    #dbg_value(i8 0, !{}, !DIExpression(), !0)
  ret void, !dbg !0
}
!0 = !DILocation(line: 1, column: 12, scope: !1)
!1 = !DIFile(filename: "located.txt", directory: "")
`;

const code = new Workbench();
const getTreeRow = (text) =>
  code.page.locator(".sidebar").getByRole("treeitem").filter({ hasText: text }).first();
const waitForTab = (text) => code.page.locator(".tab.active", { hasText: text }).waitFor();
/** The editor renders each space as a no-break space. */
const getLines = (text, container = "") =>
  code.page.locator(`${container} .view-line`, {
    hasText: new RegExp(RegExp.escape(text).replaceAll("\\x20", "\\s+")),
  });
const waitForLine = (text, container) => getLines(text, container).first().waitFor();

/** The button has the same condition as the commands and keys for dumps. */
const waitForDump = () => code.page.getByRole("button", { name: "Compare with Previous Pass" }).waitFor();
const getBlock = (name) => code.graph.getByRole("button", { name, exact: true });

async function runWithInput(command, input) {
  await code.run(command);
  await code.page.locator(".quick-input-message", { hasText: "Press 'Enter'" }).waitFor();
  await code.page.locator(".quick-input-box input").fill(input);
  await code.page.locator(".quick-input-box input").press("Enter");
  await code.page.locator(".quick-input-widget").waitFor({ state: "hidden" });
}

/** Each test starts with no editor open. */
function testInEmptyWindow(name, body) {
  test(name, async () => {
    await code.runTest(name, async () => {
      await code.page.keyboard.press("Escape");
      await code.run("View: Close All Editors");
      await code.page.locator(".tab").first().waitFor({ state: "detached" });
      await body();
    });
    assert.deepEqual(await code.page.locator(".notification-toast:has(.codicon-error)").allInnerTexts(), []);
  });
}

before(() => {
  const options = { input: SOURCE };
  const dump = spawnSync(`${TOOLS}/opt`, ["-O2", "-print-after-all", "-disable-output"], options).stderr;
  const files = {
    "sum.ll": SOURCE,
    "edited.ll": SOURCE,
    "old.ll": SOURCE.replace("mul nsw", "shl").replaceAll("%total", "%renamed"),
    "opt.log": dump,
    "huge.log": Buffer.concat([dump, Buffer.from(`log${" ".repeat(1020)}\n`.repeat(51 * 1024))]),
    "dispatch.ll": `${DISPATCH}\ndefine void @other() {\n  ret void\n}\n`,
    "dispatch.log": `; *** IR Dump After GVNPass on _ZN2vm8dispatchEi ***\n${DISPATCH}`,
    "revised.ll": "; ModuleID = 'new'\n@revised = global i8 0\n",
    "symbol.ll": "@only_here = global i8 0\n",
    "located.ll": LOCATED,
    "located.txt": "/* éé */ return;\n",
    "sum.bc": execFileSync(`${TOOLS}/llvm-as`, ["-o", "-"], options),
    "broken.bc": Buffer.from("BC\xc0\xde", "latin1"),
  };
  mkdirSync(code.workspaceDirectory);
  writeFileSync(
    `${code.workspaceDirectory}/revised.ll`,
    "; ModuleID = 'old'\n@revised = global ptr @missing\n",
  );
  const identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"];
  for (const command of [
    ["init", "-q"],
    ["add", "."],
    ["commit", "-qm", "test"],
  ])
    execFileSync("git", [...identity, ...command], { cwd: code.workspaceDirectory });
  return code.start(files, {
    "git.enabled": true,
    "llvet.toolchain.path": TOOLS,
    "security.workspace.trust.enabled": false,
    "editor.wordWrap": "off",
    "editor.codeLens": false,
    "diffEditor.useInlineViewWhenSpaceIsLimited": false,
  });
});
after(() => code.stop());

testInEmptyWindow("a log has a history whose passes open the diff editor", async () => {
  await code.open("opt.log");
  await code.waitForStatus(/llvet: LLVM \d+/);
  await waitForDump();
  await code.run("llvet: Show Pass History");
  await getTreeRow(/SROAPass\d+ → \d+/).click();
  await waitForTab("SROAPass on @sum");
  await waitForLine("%total = alloca", ".editor.original");
  await waitForLine("phi i32", ".editor.modified");
  await code.page.locator(".line-delete").first().waitFor();
  await code.screenshot("history");
  await code.page.getByRole("button", { name: /Next Changing Pass/ }).click();
  await code.page.locator(".tab.active", { hasText: /on @sum/, hasNotText: "SROAPass" }).waitFor();
});

testInEmptyWindow("the cursor steps through the passes that match the filter", async () => {
  await code.open("opt.log");
  await waitForDump();
  await code.goTo(1, 1);
  await runWithInput("llvet: Filter Passes", "inliner");
  await getTreeRow("SROAPass").waitFor({ state: "detached" });
  await code.press("Alt+F5");
  await code.waitForStatus("InlinerPass changed @sum");
  await code.run("llvet: Compare with Previous Pass");
  await waitForLine("@square(", ".editor.original");
  await runWithInput("llvet: Filter Passes", "");
});

testInEmptyWindow("a dump that VS Code does not hand over has a history", async () => {
  await code.run("View: Show Explorer");
  await code.page.locator(".explorer-item", { hasText: "huge.log" }).click({ button: "right" });
  await code.page.getByRole("menuitem", { name: "Show Pass History" }).hover();
  await code.page.locator(".monaco-menu .action-item.focused", { hasText: "Show Pass History" }).waitFor();
  await code.page.keyboard.press("Enter");
  await code.page.locator(".sidebar .title-label", { hasText: "huge.log" }).waitFor();
  await getTreeRow(/SROAPass\d+ → \d+/).click();
  await waitForLine("phi i32", ".editor.modified");
});

testInEmptyWindow("a pipeline has a history without a dump file", async () => {
  await code.open("sum.ll");
  await code.goTo(9, 3);
  await runWithInput("llvet: Show Pipeline…", "mem2reg");
  await getTreeRow("PromotePass").click();
  await waitForTab("PromotePass on @sum");
});

testInEmptyWindow("two modules are compared", async () => {
  await code.open("sum.ll");
  await code.run("llvet: Compare Modules");
  await code.page.locator(".quick-input-title", { hasText: "Select the old module" }).waitFor();
  await code.select("old.ll", "old.ll");
  await waitForLine("shl i32", ".editor.original");
  await waitForLine("; @square changed", ".editor.modified");
  assert.equal(await getLines("@sum").count(), 0);
  await code.screenshot("compare");
});

testInEmptyWindow("metadata is hidden with the cursor kept", async () => {
  await code.open("sum.ll");
  await code.goTo(24, 5);
  await code.run("llvet: Toggle Debug Info and Metadata");
  await waitForTab("(no metadata)");
  await code.waitForStatus("Ln 23, Col 5");
  assert.equal(await getLines("!dbg").count(), 0);
  await code.press("ArrowDown");
  await code.waitForStatus("Ln 24, Col 5");
  await code.run("llvet: Toggle Debug Info and Metadata");
  await code.waitForStatus("Ln 25, Col 5");
  await waitForLine("!dbg");
  await code.page.locator(".tab", { hasText: "(no metadata)" }).waitFor({ state: "detached" });
});

testInEmptyWindow("bitcode opens as read-only IR with navigation", async () => {
  await code.pick("sum.bc", "sum.bc");
  await waitForLine("define internal i32 @square");
  await code.waitForEditor("sum.bc.ll");
  await code.goTo(27, 25);
  await code.press("F12");
  await code.waitForStatus("Ln 4,");
  await code.page.keyboard.type("x");
  await code.page.getByText("Cannot edit in read-only editor").first().waitFor();
  await code.screenshot("bitcode");
  await code.pick("broken.bc", "broken.bc");
  await code.graph.getByText("this bitcode contains no module").waitFor();
});

testInEmptyWindow("the output of opt and llc follows edits", async () => {
  await code.open("edited.ll");
  await code.goTo(3, 14);
  await runWithInput("llvet: Show Assembly", "-mtriple=aarch64");
  await waitForLine("mul w0, w0, w0");
  await code.goTo(9, 3);
  await runWithInput("llvet: Show After Passes", "inline,sroa");
  await waitForLine("%product.i = mul nsw");
  await code.screenshot("live-output");
  await code.goTo(3, 14);
  await code.insertText("x");
  await waitForLine("The output below is out of date");
  await code.press("Backspace", "Delete", "Delete", "Delete");
  await code.insertText("shl");
  await waitForLine("%product.i = shl nsw");
  await code.save("edited.ll");
});

testInEmptyWindow("the code action extracts a function", async () => {
  await code.open("sum.ll");
  await code.goTo(9, 3);
  await code.showActions("Refactor...", "Extract function");
  await code.page.keyboard.press("Enter");
  await waitForLine("declare i32 @square(i32)");
  await code.waitForEditor("untitled:");
  await code.run("View: Revert and Close Editor");
  await code.page.locator(".tab.dirty").waitFor({ state: "detached" });
  // An error about the discarded buffer would precede this response.
  await code.pick("#only_here", "@only_here");
  await code.waitForEditor("symbol.ll");
});

testInEmptyWindow("Go to Symbol in Editor matches the demangled name and the symbol", async () => {
  await code.open("dispatch.ll");
  for (const query of ["@vm::dispatch(int)", "@_ZN2vm"]) {
    await code.goTo(4, 1);
    await code.pick(query, "vm::dispatch(int)");
    await code.waitForEditor();
    await code.waitForStatus("Ln 1, Col 13");
  }
});

testInEmptyWindow("the entry block's number follows the brace, and !dbg jumps to the character", async () => {
  await code.open("located.ll");
  await code.page.locator(".view-line", { hasText: /@f\(\)\s\{\s*0:/ }).waitFor();
  await code.goTo(3, 15);
  await code.press("F12");
  await code.waitForEditor("located.txt");
  await code.waitForStatus(/Ln 1, Col 10\b/);
});

testInEmptyWindow("a Git revision is checked, and its hidden copy is not indexed", async () => {
  await code.open("revised.ll");
  await code.page.locator(".dirty-diff-glyph").first().waitFor();
  // The command does nothing until Git has listed the changed files.
  const revision = code.page.locator('.editor-instance .monaco-editor[data-uri^="git:"]');
  await code.repeatUntilVisible(revision, () => code.run("Git: Open File (HEAD)"));
  await code.waitForEditor("git:");
  await code.waitForErrors(1);
  await code.goTo(2, 25);
  await code.showHover("@missing");
  await code.page.keyboard.press("Escape");
  await code.page.locator(".command-center-center").click();
  const rows = code.page.locator(".quick-input-list .monaco-list-row", { hasText: "@revised" });
  await code.page.locator(".quick-input-box input").fill("#revised");
  await rows.first().waitFor();
  assert.equal(await rows.count(), 1);
});

testInEmptyWindow("the graph of a dump names the function and the pass", async () => {
  await code.open("dispatch.log");
  await waitForDump();
  await code.goTo(4, 3);
  await code.run("llvet: Show Control-Flow Graph");
  await waitForTab("Control flow: vm::dispatch(int) (After GVNPass)");
  await code.graph.locator("header", { hasText: /vm::dispatch\(int\)\s+After GVNPass/ }).waitFor();
  assert.deepEqual(await code.graph.locator(".label").allTextContents(), ["default", "1, 3", "2"]);
});

testInEmptyWindow("metadata is not colored like an error in the default themes", async () => {
  await code.open("sum.ll");
  await code.goTo(47, 1);
  for (const [theme, metadataColor, name] of [
    ["Light Modern", "rgb(121, 94, 38)", "light"],
    ["Dark Modern", "rgb(220, 220, 170)", "dark"],
  ]) {
    await code.selectTheme(theme);
    // The TextMate grammar and the semantic tokens give the same color.
    await code.page.waitForFunction((expected) => {
      const tokens = [...document.querySelectorAll(".view-line span > span")];
      const names = tokens.filter((token) => /^!(dbg|\d+|llvm\.dbg\.cu)$/.test(token.textContent.trim()));
      return names.length > 0 && names.every((token) => getComputedStyle(token).color === expected);
    }, metadataColor);
    await code.screenshot(`metadata-${name}`);
  }
});

/** Waits until the block `name` is current, wholly in view, and at 85% of its size or more. */
async function waitForReadableBlock(name) {
  await getBlock(name).and(code.graph.locator(".current")).waitFor();
  const frame = await (await getBlock(name).elementHandle()).ownerFrame();
  await frame.waitForFunction(() => {
    const block = document.querySelector(".current");
    const [inner, outer] = [block, document.querySelector("#viewport")].map((it) =>
      it.getBoundingClientRect(),
    );
    const isInView =
      inner.top >= outer.top &&
      inner.bottom <= outer.bottom &&
      inner.left >= outer.left &&
      inner.right <= outer.right;
    return isInView && inner.width >= 0.85 * block.offsetWidth;
  });
}

testInEmptyWindow(
  "the graph opens readable at the cursor, and returns after a close and a reload",
  async () => {
    await code.open("dispatch.ll");
    await code.goTo(36, 3);
    await code.run("llvet: Show Control-Flow Graph");
    await waitForReadableBlock("b15");

    // With the focus in the graph, closing the other file activates no text editor.
    await code.open("sum.ll");
    await code.goTo(24, 3);
    await waitForReadableBlock("body");
    for (const theme of ["Light", "Dark"]) {
      await code.selectTheme(`${theme} Modern`);
      await code.graph.locator(`body.vscode-${theme.toLowerCase()}`).waitFor();
      await code.screenshot(`graph-at-cursor-${theme.toLowerCase()}`);
    }
    await code.graph.locator("#summary").click();
    await code.page.locator(".editor-group-container.active .tab", { hasText: "Control flow" }).waitFor();
    await code.page.locator(".tab", { hasText: "sum.ll" }).click({ button: "middle" });
    await waitForReadableBlock("b15");

    await Promise.all([code.page.waitForEvent("load"), code.run("Developer: Reload Window")]);
    await waitForReadableBlock("b15");
    await getBlock("b16").click();
    await code.waitForStatus("Ln 37, Col 1");
  },
);
