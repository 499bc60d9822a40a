// Runs the packaged extension in code-server and Chromium, on a copy of test-workspace. scripts/test-editors sets
// the environment. The steps of a test share one window, because loading it takes most of the time.

import assert from "node:assert/strict";
import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import { type TestContext, test } from "node:test";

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

type Steps = Record<string, (window: Workbench, project: Project) => Promise<void>>;

const STEPS: Steps = {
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
    await window.dismiss("trust the workspace");
  },

  async "in Restricted Mode a quick-fix reaches the disk"(window, project) {
    await window.focusQuickFix("shared-goto-label", "Split label");
    await screenshot(window, "vscode.png");
    await window.page.keyboard.press("Enter");
    await window.saveOnceGone("shared-goto-label");
    await project.untilSaved("heat-solver/relax.cu", /goto step_1;/);
  },

  async "once the workspace is trusted its deice.path counts"(window, project) {
    await window.trust();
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

  async "a rule's link opens its page, rendered"(window) {
    await window.problem("asm-named-operand").locator("a", { hasText: "asm-named-operand" }).click();
    await window.rendered("h2", "What dies").waitFor();
    await window.run("View: Close All Editors");
    await window.open("voxel_filter.cu");
  },

  async "a changed setting reaches the server, and says that it overrides the project"(window, project) {
    project.configure({ "deice.cuda": "12.4" });
    await window.statusBar("deice: CUDA 12.4 sm_80 (overridden)").waitFor();
    await window.dismiss("overrides the project's own");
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

  async "the status item picks a configuration of a project that is new on disk, and of no other"(window, project) {
    project.add("editors/fixtures/debug-only");
    await window.problem("shared-goto-label").waitFor();
    await window.open("settle.cu");
    await window.pickFromStatusBar("deice: CUDA 6.0 sm_35", "Release");
    await window.problem("shared-goto-label").waitFor({ state: "detached" });
    project.add("editors/fixtures/debug-only", "debug-too");
    await window.problem("debug-too").waitFor();
    await window.problem("shared-goto-label").waitFor();
    fs.rmSync(path.join(project.folder, "debug-too"), { recursive: true });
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
    assert.doesNotMatch(await window.problem("build-log").innerText(), /`deice |--/);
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
    await window.dismiss("was cancelled");
  },

  async "a restart during a triage is told plainly"(window) {
    await window.run("deice: Triage This File");
    await window.statusBar("compiler runs: ").waitFor();
    await window.run("deice: Restart Server");
    await window.dismiss("the triage ended, since the server was stopped");
  },

  async "the code action triages with the user's nvcc, and a proven fix ends the error"(window, project) {
    await window.quickFix("asm-named-operand", "Triage this file");
    await window.notification("reverse.cu:3: cicc crashes").waitFor();
    // The result is the compiler's, wherever the release comes from.
    project.configure({ "deice.cuda": "13.5.37" });
    await window.statusBar("deice: CUDA 13.5.37").waitFor();
    await window.focusQuickFix("cicc crashes", "Proven: Number the asm operands");
    await screenshot(window, "vscode-triage.png");
    await window.page.keyboard.press("Enter");
    await window.saveOnceGone("cicc crashes");
    await project.untilSaved("crash/reverse.cu", /brev\.b32 %0, %1;/);
  },

  async "a triage that compiles ends a log's error, unless it used another release"(window, project) {
    project.configure({ "deice.triageAttempts": 1 });
    project.add("editors/fixtures/flag-fix");
    await window.run("deice: Load a Build Log");
    await window.chooseFile("Load a Build Log", path.join(project.folder, "flag-fix/build.log"));
    await window.dismiss("ptxas met a limit");
    await window.quickFix("build-log", "Build only for");
    await window.dismiss("save Makefile");
    await window.saveAll();
    await window.open("sweep.cu");
    await window.pickFromStatusBar("deice: CUDA 13.5 sm_80", "CUDA 12.8");
    await project.untilSaved(".vscode/settings.json", /"deice.cuda": ?"12.8"/);
    await window.dismiss("overrides the project's own");
    await window.run("deice: Triage This File");
    await window.dismiss("the triage used CUDA 13.5, and the file is checked for CUDA 12.8");
    await window.problem("build-log").waitFor();
    await window.pickFromStatusBar("(overridden)", "Automatic");
    await window.statusBar("deice: CUDA 13.5 sm_80").waitFor();
    await window.run("deice: Triage This File");
    await window.problem("build-log").waitFor({ state: "detached" });
    await window.dismiss("sweep.cu compiles");
  },

  async "a build is run, and its crash is shown"(window) {
    await window.run("deice: Run a Build");
    await window.answer("Run a Build", `'${required("DEICE_NVCC")}' -c flag-fix/sweep.cu -arch=sm_75 -o sweep.o`);
    await window.page.locator(".terminal-wrapper").first().waitFor();
    await window.run("Problems: Focus on Problems View");
    await window.problem("ptxas met a limit").waitFor();
    await window.run("deice: Clear Log and Triage Results");
    await window.problem("ptxas met a limit").waitFor({ state: "detached" });
    await window.run("View: Close All Editors");
  },

  async "the settings have readable titles, and their older names still work"(window, project) {
    await window.problem("pipeline.cu").waitFor();
    project.configure({ "deice.check_project": false });
    await window.problem("pipeline.cu").waitFor({ state: "detached" });
    project.configure({});
    await window.run("Preferences: Open Settings (UI)");
    await window.page.locator(".settings-editor .suggest-input-container").click();
    await window.page.keyboard.insertText("@ext:deice.deice");
    const titles = window.page.locator(".settings-editor .setting-item-label");
    await eventually(async () => {
      assert.deepEqual((await titles.allInnerTexts()).slice(0, 2), ["Cuda", "Fallback Cuda"]);
    });
    await screenshot(window, "vscode-settings.png");
    await window.run("View: Close All Editors");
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

/** For a user who has set nothing, and has no nvcc on PATH. The first steps have a lone file, and no folder. */
function firstRun(server: CodeServer): Steps {
  return {
    async "a release that is picked for a lone file is a fallback"(window, project) {
      const file = path.join(path.dirname(project.folder), "lone.cu");
      fs.writeFileSync(file, kernel("%[out]"));
      await window.page.goto(server.url({ file }));
      await window.statusBar("deice: CUDA unknown").waitFor();
      await window.run("Problems: Focus on Problems View");
      assert.match(await window.problem("asm-named-operand").innerText(), /Pick a CUDA Release/);
      await window.pickFromStatusBar("deice: CUDA unknown", "CUDA 12.4");
      await window.statusBar("deice: CUDA 12.4").waitFor();
    },

    async "a project starts with no file open, and keeps its own release"(window, project) {
      await window.page.goto(server.url({ folder: project.folder }));
      await window.run("Problems: Focus on Problems View");
      assert.match(await window.problem("ten-auto-parameters").innerText(), /CUDA 12\.8/);
      await window.problem("shared-goto-label").waitFor();
    },

    async "a triage with no nvcc offers the toolkits, and the release follows the one picked"(window, project) {
      fs.writeFileSync(path.join(project.folder, "loose.cu"), "undeclared x;\n");
      await window.trust();
      await window.open("loose.cu");
      await window.statusBar("deice: CUDA 12.4").waitFor();
      await window.run("deice: Triage This File");
      assert.doesNotMatch(await window.notification("No nvcc was found").innerText(), /\/usr\/bin/);
      await window.page.locator(".notification-list-item .monaco-button", { hasText: "Pick a Toolkit" }).click();
      await window.choose("CUDA 13.5");
      await window.statusBar("deice: CUDA 13.5").waitFor();
      await window.dismiss("loose.cu:1: ");
    },

    async "the walkthrough opens"(window) {
      await window.run("Welcome: Open Walkthrough");
      await window.choose("Get Started with deice");
      await window.rendered("h1", "Known crashes").waitFor();
      await screenshot(window, "vscode-walkthrough.png");
    },
  };
}

/** Takes a fresh profile, with these user settings, through the steps. */
async function follow(suite: TestContext, settings: object, steps: (server: CodeServer) => Steps): Promise<void> {
  const state = fs.mkdtempSync(path.join(os.tmpdir(), "deice-vscode-"));
  const project = new Project(state);
  // A toolkit that can be found, but is nobody's default.
  const variables = { CUDA_PATH_V13_5: path.dirname(path.dirname(required("DEICE_NVCC"))) };
  const server = await CodeServer.start(required("CODE_SERVER"), required("DEICE_VSIX"), state, settings, variables);
  suite.after(async () => {
    await server.stop();
    fs.rmSync(state, { recursive: true, maxRetries: 5 });
  });
  const browser = await chromium.launch({ executablePath: required("CHROMIUM"), args: OFFLINE });
  suite.after(() => browser.close());

  const page = await browser.newPage({ viewport: { width: 1440, height: 1000 } });
  page.setDefaultTimeout(PATIENCE_MS);
  for (const [name, step] of Object.entries(steps(server))) {
    const started = Date.now();
    try {
      await step(new Workbench(page), project);
      suite.diagnostic(`ok - ${name} (${String(Date.now() - started)} ms)`);
    } catch (cause) {
      await screenshot(new Workbench(page), "vscode-failure.png");
      throw new Error(`failed: ${name}; see vscode-failure.png in ${required("DEICE_SCREENSHOTS")}`, { cause });
    }
  }
}

void test("the extension in VS Code", (suite) =>
  follow(suite, { "deice.nvcc": required("DEICE_NVCC") }, (server) => ({
    async "the window opens"(window, { folder }) {
      await window.page.goto(server.url({ folder, file: path.join(folder, "heat-solver/relax.cu") }));
    },
    ...STEPS,
  })));

void test("a first run", (suite) => follow(suite, {}, firstRun));
