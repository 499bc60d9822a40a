// Runs the packaged extension in code-server and Chromium, on a copy of test-workspace. scripts/test-editors sets
// the environment. The steps share one window, because loading it takes most of the time.

import assert from "node:assert/strict";
import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import { test } from "node:test";

import { chromium } from "playwright-core";

import { CodeServer } from "./code-server";
import { Project } from "./project";
import { ATTEMPT_MS, PATIENCE_MS, Workbench, eventually } from "./workbench";

const OFFLINE = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-quic",
  "--disable-sync",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
  "--no-first-run",
];

function required(variable: string): string {
  return process.env[variable] ?? assert.fail(`${variable} is not set; run scripts/test-editors`);
}

async function screenshot(window: Workbench, name: string): Promise<void> {
  await window.page.screenshot({ path: path.join(required("DEICE_SCREENSHOTS"), name) });
}

/** The whole of the extension's log; the panel holds only the lines in view. */
function readLog(state: string): string {
  const logs = fs.readdirSync(path.join(state, "data/logs"), { recursive: true, encoding: "utf8" });
  const file = logs.find((name) => path.basename(name) === "deice.log") ?? assert.fail("there is no log");
  return fs.readFileSync(path.join(state, "data/logs", file), "utf8");
}

function kernel(operand: string): string {
  return `__global__ void k(int* v) { asm("mov.b32 ${operand}, 1;" : [out] "=r"(*v)); }`;
}

const STEPS: Record<string, (window: Workbench, project: Project) => Promise<void>> = {
  async "in Restricted Mode the bundled server runs, and not the workspace's"(window, project) {
    await window.page.locator(".editor-instance .squiggly-warning").first().waitFor();
    await window.statusBar("Restricted Mode").waitFor();
    await window.statusBar("deice: CUDA 6.0 sm_35").waitFor();
    assert.equal(project.starts(), 0);
  },

  async "the Problems list has the files that are not open"(window) {
    await window.run("Problems: Focus on Problems View");
    await window.problem("voxel_filter.cu").waitFor();
  },

  async "in Restricted Mode a triage is refused"(window) {
    await window.run("deice: Triage This File");
    await window.notification("trust the workspace").waitFor();
    await window.run("Notifications: Clear All Notifications");
  },

  async "in Restricted Mode a quick-fix reaches the disk"(window, project) {
    await window.focusQuickFix("shared-goto-label", "Split label");
    await screenshot(window, "vscode.png");
    await window.page.keyboard.press("Enter");
    await window.saveOnceGone("shared-goto-label");
    await project.untilSaved("heat-solver/relax.cu", /goto step_1;/);
  },

  async "once the workspace is trusted its deice.path counts"(window, project) {
    await window.run("Workspaces: Manage Workspace Trust");
    await window.page.locator(".workspace-trust-editor .monaco-button", { hasText: /^Trust/ }).first().click();
    await window.statusBar("Restricted Mode").waitFor({ state: "detached" });
    await eventually(() => {
      assert.notEqual(project.starts(), 0);
    });
    await window.run("View: Close All Editors");
  },

  async "a quick-fix at an #include edits the header"(window, project) {
    await window.open("voxel_filter.cu");
    await window.statusBar("deice: CUDA 12.8 sm_80").waitFor();
    await window.quickFix("in geometry.cuh", "Name the template parameters");
    await window.saveOnceGone("ten-auto-parameters");
    await project.untilSaved("point-cloud/include/geometry.cuh", /template </);
  },

  async "a rule's link opens its page"(window) {
    await window.problem("asm-named-operand").locator("a", { hasText: "asm-named-operand" }).click();
    await window.page.locator(".editor-instance", { hasText: /What\sdies/ }).waitFor();
    await window.open("voxel_filter.cu");
  },

  async "a changed setting reaches the server"(window, project) {
    project.configure({ "deice.cuda": "12.4" });
    await window.statusBar("deice: CUDA 12.4 sm_80").waitFor();
  },

  async "a program that is missing is reported, and can be corrected"(window, project) {
    project.configure({ "deice.path": "absent/deice" });
    await window.statusBar("deice: stopped").waitFor();
    await window.notification("deice.path").waitFor();
    project.configure({});
    await window.statusBar("deice: CUDA 12.8 sm_80").waitFor();
    await window.run("Notifications: Clear All Notifications");
  },

  async "after a restart, fix-all works"(window, project) {
    const starts = project.starts();
    await window.run("deice: Restart Server");
    await eventually(() => {
      assert.equal(project.starts(), starts + 1);
    });
    await window.problem("asm-named-operand").waitFor();
    await eventually(async () => {
      await window.run("Fix All");
      await window.page.locator(".tab.dirty").first().waitFor({ timeout: ATTEMPT_MS });
    });
    await window.saveOnceGone("asm-named-operand");
    await project.untilSaved("point-cloud/src/voxel_filter.cu", /mov\.u32 %0,/);
  },

  async "the status item picks a configuration of a project that is new on disk"(window, project) {
    project.add("editors/fixtures/debug-only");
    await window.problem("shared-goto-label").waitFor();
    await window.open("settle.cu");
    await window.pickFromStatusBar("deice: CUDA 6.0 sm_35", "Release");
    await window.problem("shared-goto-label").waitFor({ state: "detached" });
    await window.pickFromStatusBar("deice: CUDA 6.0 sm_35 (Release)", "All configurations");
    await window.problem("shared-goto-label").waitFor();
  },

  async "a flag fix edits the build file, and the finding goes once that is saved"(window, project) {
    await window.quickFix("shared-goto-label", "Build without");
    await window.notification("save CMakeLists.txt").waitFor();
    await window.saveAll();
    await project.untilSaved("debug-only/CMakeLists.txt", /shared-goto-label/);
    await window.problem("shared-goto-label").waitFor({ state: "detached" });
  },

  async "a quick-fix through a link with an odd name keeps UTF-16 and CRLF"(window, project) {
    const saved = (operand: string) => Buffer.from(`\uFEFF// é\r\n${kernel(operand)}\r\n`, "utf16le");
    const target = path.join(project.folder, "point-cloud/wide.txt");
    fs.writeFileSync(target, saved("%[out]"));
    fs.symlinkSync(target, path.join(project.folder, "point-cloud/café [1].cu"));
    await window.open("café [1].cu");
    await window.problem("café [1].cu").waitFor();
    await window.quickFix("asm-named-operand", "Number the asm operands");
    await window.saveAll();
    await eventually(() => {
      assert.deepEqual(fs.readFileSync(target), saved("%0"));
    });
    await window.problem("asm-named-operand").waitFor({ state: "detached" });
  },

  async "an untitled buffer is checked and fixed"(window, project) {
    project.configure({ "deice.cuda": "12.4", "files.defaultLanguage": "cuda-cpp" });
    await window.statusBar("deice: CUDA 12.4").waitFor();
    // In the palette, another command comes first for this one's name.
    await window.page.keyboard.press("Control+Alt+N");
    await window.page.locator(".tab.active", { hasText: "Untitled" }).waitFor();
    await window.page.keyboard.insertText(kernel("%[out]"));
    await window.quickFix("asm-named-operand", "Number the asm operands");
    await window.page.locator(".editor-instance", { hasText: /mov\.b32\s%0,/ }).waitFor();
    await window.run("View: Revert and Close Editor");
    project.configure({});
  },

  async "a build log is shown, and cleared"(window, project) {
    project.add("editors/fixtures/crash");
    await window.run("deice: Load a Build Log");
    await window.chooseFile("Load a Build Log", path.join(project.folder, "crash/build.log"));
    await window.problem("build-log").waitFor();
    await window.run("deice: Clear Log and Triage Results");
    await window.problem("build-log").waitFor({ state: "detached" });
    await window.run("Notifications: Clear All Notifications");
  },

  async "a triage shows its progress, and its button cancels it"(window) {
    await window.open("slow.cu");
    await window.run("deice: Triage This File");
    await window.statusBar("compiler runs: ").click();
    await window.page.locator(".notification-list-item .monaco-button", { hasText: "Cancel" }).click();
    await window.statusBar("Triage of slow.cu").waitFor({ state: "detached" });
    await window.page.keyboard.press("Escape");
  },

  async "the code action triages with the user's nvcc, and a proven fix ends the error"(window, project) {
    await window.quickFix("asm-named-operand", "Triage this file");
    await window.notification("reverse.cu:3: cicc crashes").waitFor();
    await window.focusQuickFix("cicc crashes", "Proven: Number the asm operands");
    await screenshot(window, "vscode-triage.png");
    await window.page.keyboard.press("Enter");
    await window.saveOnceGone("cicc crashes");
    await project.untilSaved("crash/reverse.cu", /brev\.b32 %0, %1;/);
  },

  async "the log names the program, and the workspace has made nothing compile on save"(window, project) {
    await window.run("deice: Show Log");
    await window.page.locator(".output-view", { hasText: /Checked\s\d|Starting\s/ }).waitFor();
    const log = readLog(path.dirname(project.folder));
    assert.match(log, /Starting .*counting-deice/);
    assert.doesNotMatch(log, /compiles with|deice: \S+\.cu/);
    assert.equal(project.compiles(), 0);
  },
};

void test("the extension in VS Code", async (suite) => {
  const state = fs.mkdtempSync(path.join(os.tmpdir(), "deice-vscode-"));
  const project = new Project(state);
  const server = await CodeServer.start(required("CODE_SERVER"), required("DEICE_VSIX"), state, {
    "deice.nvcc": required("DEICE_NVCC"),
  });
  suite.after(async () => {
    await server.stop();
    fs.rmSync(state, { recursive: true, maxRetries: 5 });
  });
  const browser = await chromium.launch({ executablePath: required("CHROMIUM"), args: OFFLINE });
  suite.after(() => browser.close());

  const page = await browser.newPage({ viewport: { width: 1440, height: 1000 } });
  page.setDefaultTimeout(PATIENCE_MS);
  await page.goto(server.url(project.folder, "heat-solver/relax.cu"));
  for (const [name, step] of Object.entries(STEPS)) {
    const started = Date.now();
    try {
      await step(new Workbench(page), project);
      suite.diagnostic(`ok - ${name} (${String(Date.now() - started)} ms)`);
    } catch (cause) {
      await screenshot(new Workbench(page), "vscode-failure.png");
      throw new Error(`failed: ${name}; see vscode-failure.png in ${required("DEICE_SCREENSHOTS")}`, { cause });
    }
  }
});
