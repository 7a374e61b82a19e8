// Runs the packaged extension in code-server on loopback, and drives it with headless Chromium.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { globSync, mkdirSync, mkdtempDisposableSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout } from "node:timers/promises";
import { chromium, errors } from "playwright-core";

export const SERVER = resolve(process.env.LLVET ?? "../../target/debug/llvet");

/** An action is repeated once after each of these times but the last. */
const ATTEMPT_TIMEOUTS_MS = [3000, 9000, 27_000, 60_000];
const TIMEOUT_MS = 60_000;

const BASE_SETTINGS = {
  "workbench.startupEditor": "none",
  "workbench.quickOpen.closeOnFocusLost": false,
  "workbench.colorTheme": "Dark Modern",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "chat.disableAIFeatures": true,
  "editor.autoClosingBrackets": "never",
  "editor.autoClosingQuotes": "never",
  "editor.autoSurround": "never",
  "editor.minimap.enabled": false,
  "workbench.editor.useModal": "off",
  "editor.wordWrap": "on",
  "extensions.autoCheckUpdates": false,
  "files.autoSave": "off",
  "git.enabled": false,
  "security.workspace.trust.startupPrompt": "never",
  "security.workspace.trust.banner": "never",
  "telemetry.telemetryLevel": "off",
};

export class Workbench {
  temporary = mkdtempDisposableSync(join(tmpdir(), "llvet-vscode-"));
  home = this.temporary.path;
  workspaceDirectory = join(this.home, "project");
  settingsVersion = 0;

  /** Opens an untrusted directory that holds `files`, by name. `settings` are added to the user's. */
  async start(files, settings = {}) {
    mkdirSync(join(this.workspaceDirectory, ".vscode"), { recursive: true });
    for (const [name, text] of Object.entries(files))
      writeFileSync(join(this.workspaceDirectory, name), text);
    mkdirSync(join(this.home, "data/User"), { recursive: true });
    writeFileSync(
      join(this.home, "data/User/settings.json"),
      JSON.stringify({ ...BASE_SETTINGS, ...settings }),
    );

    const vsix = join(this.home, "llvet.vsix");
    execFileSync(process.execPath, ["scripts/package.mjs", "--server", SERVER, "--out", vsix]);
    const options = {
      env: {
        ...process.env,
        // code-server takes the first Node.js on the path, and needs the one beside it.
        PATH: [dirname(which("code-server")), process.env.PATH].join(delimiter),
        XDG_CONFIG_HOME: this.home,
        XDG_DATA_HOME: this.home,
        EXTENSIONS_GALLERY: "{}",
      },
    };
    const profile = [
      "--user-data-dir",
      join(this.home, "data"),
      "--extensions-dir",
      join(this.home, "extensions"),
    ];
    execFileSync("code-server", [...profile, "--install-extension", vsix], options);
    const flags = [
      "--auth=none",
      "--bind-addr=127.0.0.1:0",
      "--disable-telemetry",
      "--disable-update-check",
      "--disable-proxy",
    ];
    this.server = spawn("code-server", [...profile, ...flags], {
      ...options,
      detached: true,
      stdio: ["ignore", "pipe", "inherit"],
    });
    for (const signal of ["SIGINT", "SIGTERM"])
      process.once(signal, () => this.stop().then(() => process.exit(1)));
    const address = await listeningAddress(this.server);

    this.browser = await chromium.launch({
      executablePath: process.env.CHROMIUM ?? which("chromium"),
      args: ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
    });
    this.page = await this.browser.newPage({ viewport: { width: 1360, height: 720 } });
    this.page.setDefaultTimeout(TIMEOUT_MS);
    await this.page.goto(`${address}?folder=${encodeURIComponent(this.workspaceDirectory)}`);
    await this.page.locator(".explorer-item").first().waitFor();
    this.graph = this.page.frameLocator("iframe.webview").frameLocator("#active-frame");
  }

  /** Runs a test. If it fails, prints the window's text and takes a screenshot. */
  async runTest(name, body) {
    try {
      await body();
    } catch (error) {
      console.error(
        `The window after the failure of "${name}":\n${await this.page.evaluate(describeWindow)}`,
      );
      await this.screenshot(`failure-${name.replaceAll(/\W+/g, "-")}`);
      throw error;
    }
  }

  /** Runs a test that continues the previous one. */
  async runStep(name, body) {
    if (this.failedStep) throw new Error(`cannot run after the failure of "${this.failedStep}"`);
    this.failedStep = name;
    await this.runTest(name, body);
    this.failedStep = undefined;
  }

  async stop() {
    await this.browser?.close();
    if (this.server?.exitCode === null) {
      // The whole group, which includes the extension host and llvet.
      process.kill(-this.server.pid, "SIGKILL");
      await once(this.server, "exit");
    }
    this.temporary.remove();
  }

  /**
   * Repeats the idempotent `action` until `locator` is visible. VS Code computes a pick list once
   * for each query, and hides a hover or a menu when a late code lens moves the text.
   */
  async repeatUntilVisible(locator, action) {
    for (const timeout of ATTEMPT_TIMEOUTS_MS) {
      await action();
      try {
        return await locator.first().waitFor({ timeout });
      } catch (error) {
        if (!(error instanceof errors.TimeoutError) || timeout === ATTEMPT_TIMEOUTS_MS.at(-1)) throw error;
        console.log(`Repeating an action: ${locator} is not visible after ${timeout} ms`);
      }
    }
  }

  /** Types into the settings file, since code-server does not notice a change on disk. */
  async configure(settings) {
    const title = `settings ${++this.settingsVersion}`;
    const tab = this.page.locator(".tab", { hasText: "settings.json" });
    await this.run("Preferences: Open User Settings (JSON)");
    await this.waitForEditor("settings.json");
    await this.press("Control+A");
    await this.insertText(JSON.stringify({ ...BASE_SETTINGS, ...settings, "window.title": title }));
    await this.press("Control+S");
    // Settings apply some time after the save, all at once.
    await this.page.waitForFunction((expected) => document.title === expected, title);
    await tab.and(this.page.locator(":not(.dirty)")).click({ button: "middle" });
    await tab.waitFor({ state: "detached" });
    await this.waitForEditor();
  }

  /** Enters `query` in the open pick list, and accepts the first row that contains `label`. */
  async select(query, label) {
    const input = this.page.locator(".quick-input-box input");
    const row = this.page.locator(".quick-input-list .monaco-list-row", { hasText: label }).first();
    let attemptCount = 0;
    // A query that equals the previous one starts no search.
    await this.repeatUntilVisible(row, () => input.fill(query + " ".repeat(attemptCount++ % 2)));
    // The list reuses its elements, so the row is found and clicked in one step.
    await row.dispatchEvent("click");
  }

  async pick(query, label) {
    await this.page.locator(".quick-input-widget").waitFor({ state: "hidden" });
    await this.page.locator(".command-center-center").dispatchEvent("click");
    await this.select(query, label);
  }

  run(command) {
    return this.pick(`>${command}`, command);
  }

  async selectTheme(name) {
    await this.run("Preferences: Color Theme");
    await this.page.getByPlaceholder("Select Color Theme").waitFor();
    await this.select(name, name);
  }

  /** Opens the text file `name`, and waits until it can take keys. */
  async open(name) {
    await this.pick(name, name);
    await this.waitForEditor(name);
  }

  /** Waits until the editor of `name`, or any, has the focus. A tab becomes active before that. */
  waitForEditor(name) {
    const editor = `.editor-group-container.active .monaco-editor${name ? `[data-uri*="${name}"]` : "[data-uri]"}`;
    return this.page.locator(`${editor}:focus-within`).first().waitFor();
  }

  async press(...keys) {
    await this.waitForEditor();
    for (const key of keys) await this.page.keyboard.press(key);
  }

  /** Inserts `text` as one edit, which triggers no suggestions. */
  async insertText(text) {
    await this.waitForEditor();
    await this.page.keyboard.insertText(text);
  }

  /** Shows the hover at the cursor, and waits until it contains `text`. */
  showHover(text, selector = "") {
    const hover = this.page.locator(`.monaco-hover ${selector}`, { hasText: text }).filter({ visible: true });
    return this.repeatUntilVisible(hover, () => this.run("Show or Focus Hover"));
  }

  /** Opens the code action menu of `command`, and waits until Enter would accept `title`. */
  showActions(command, title) {
    const row = this.page.locator(".action-widget .monaco-list-row.action.focused", { hasText: title });
    return this.repeatUntilVisible(row, async () => {
      await this.page.keyboard.press("Escape");
      await this.run(command);
    });
  }

  /** Waits until the extension has started `count` servers. */
  async waitForServerStarts(count) {
    const deadline = Date.now() + TIMEOUT_MS;
    const readLog = () =>
      globSync(join(this.home, "data/logs/**/llvet.log"))
        .map((path) => readFileSync(path, "utf8"))
        .join("");
    while (readLog().split("] Starting ").length <= count) {
      if (Date.now() > deadline) throw new Error(`expected ${count} starts in the log:\n${readLog()}`);
      await setTimeout(100);
    }
  }

  /** Saves the active editor, and returns the contents of its file `name`. */
  async save(name) {
    await this.press("Control+S");
    await this.page.locator(".tab.active:not(.dirty)", { hasText: name }).waitFor();
    return readFileSync(join(this.workspaceDirectory, name), "utf8");
  }

  async goTo(line, column) {
    await this.pick(`:${line}:${column}`, `line ${line}`);
    await this.waitForEditor();
    await this.waitForStatus(new RegExp(`Ln ${line}, Col ${column}\\b`));
  }

  waitForStatus(text) {
    return this.page.locator(".statusbar-item", { hasText: text }).waitFor();
  }

  waitForErrors(count) {
    const label = count === 0 ? "No Problems" : `Errors: ${count}`;
    return this.page.locator(`[id="status.problems"][aria-label^="${label}"]`).waitFor();
  }

  waitForNotification(text) {
    return this.page.locator(".notification-toast", { hasText: text }).waitFor();
  }

  async screenshot(name) {
    await this.page.mouse.move(0, 0);
    await this.page.screenshot({ path: `test/screenshots/${name}.png` });
  }
}

/** Runs in the page. The DOM holds only the lines in view, in any order. */
function describeWindow() {
  const listTexts = (selector) =>
    [...document.querySelectorAll(selector)].filter((it) => it.checkVisibility()).map((it) => it.textContent);
  const editors = [...document.querySelectorAll(".monaco-editor[data-uri]")].map((editor) => {
    const lines = [...editor.querySelectorAll(".view-line")].sort(
      (left, right) => left.offsetTop - right.offsetTop,
    );
    const focus = editor.matches(":focus-within") ? " (focused)" : "";
    return [`--- ${editor.dataset.uri}${focus}`, ...lines.map((line) => line.textContent)].join("\n");
  });
  const parts = [
    ".tab",
    ".monaco-dialog-box",
    ".statusbar-item",
    ".notification-toast",
    ".monaco-hover",
    ".monaco-list-row",
  ];
  return [...editors, ...parts.map((part) => `--- ${part}: ${listTexts(part).join(" | ")}`)].join("\n");
}

function which(program) {
  return execFileSync("which", [program], { encoding: "utf8" }).trim();
}

async function listeningAddress(server) {
  for await (const line of createInterface({ input: server.stdout })) {
    const address = line.match(/listening on (http:\/\/127\.0\.0\.1:\d+\/)/)?.[1];
    if (address) {
      setImmediate(() => server.stdout.resume());
      return address;
    }
  }
  throw new Error("code-server ended before it listened");
}
