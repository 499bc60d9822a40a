// Holds what `deice check` writes against outside judges: the SARIF schema, a JSON schema validator and Chromium.
// scripts/test-editors sets the environment.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import { after, test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";

import Ajv from "ajv";
import AjvDraft4 from "ajv-draft-04";
import addFormats from "ajv-formats";
import { chromium } from "playwright-core";

const { DEICE_BINARY, CHROMIUM, DEICE_SCREENSHOTS } = process.env;
assert.ok(DEICE_BINARY && CHROMIUM && DEICE_SCREENSHOTS, "run scripts/test-editors reports");

const ODD_NAME = "é <b>&[1].cu";
const ASM = 'asm("mov.b32 %[out], 1;" : [out] "=r"(*v));';
const FILES = {
  "old/deice.toml": 'cuda = "6.0"\nflags = ["-G", "-arch=sm_35"]\n',
  "old/relax.cu": `__global__ void relax(int* v) {\n${"  if (*v++) goto end;\n".repeat(3)}end:;\n}\n`,
  "new/deice.toml": 'cuda = "12.8"\nflags = ["-arch=sm_90"]\n',
  [`new/${ODD_NAME}`]:
    '#include "absent.h"\n// deice: ignore[huge-unroll]\n__constant__ char table[70000];\n' +
    `__device__ void set(int* v) { /* 😀 </pre><h1> */ ${ASM} }\n__global__ void fill(int* v) { set(v); ${ASM} }\n`,
};

const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "deice-reports-")));
after(() => {
  fs.rmSync(scratch, { recursive: true });
});

function project(files: Record<string, string>): string {
  const folder = fs.mkdtempSync(path.join(scratch, "project "));
  for (const [name, text] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), text);
  }
  return folder;
}

const deice = (cwd: string, ...words: string[]) => spawnSync(DEICE_BINARY, words, { cwd, encoding: "utf8" });

interface Place {
  artifactLocation: { uri: string };
  region: { startLine: number; startColumn: number; endColumn: number };
}

interface Run {
  tool: { driver: { rules: { id: string }[] } };
  originalUriBaseIds: Record<string, { uri: string }>;
  invocations: { toolExecutionNotifications: unknown[] }[];
  results: { ruleId: string; ruleIndex: number; level: string; locations: { physicalLocation: Place }[] }[];
}

function markedCode(run: Run, { artifactLocation, region }: Place): string {
  const file = fileURLToPath(new URL(artifactLocation.uri, run.originalUriBaseIds["%SRCROOT%"]?.uri));
  const line = fs.readFileSync(file, "utf8").split("\n")[region.startLine - 1] ?? "";
  return Array.from(line)
    .slice(region.startColumn - 1, region.endColumn - 1)
    .join("");
}

void test("SARIF is valid against the 2.1.0 schema, and points at the code", () => {
  const schema = fs.readFileSync(require.resolve("@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json"), "utf8");
  const ajv = new AjvDraft4({ strict: false, unicodeRegExp: false });
  const isValid = addFormats(ajv).compile<{ runs: [Run] }>(JSON.parse(schema) as object);
  const folder = project(FILES);
  const sarif = (cwd: string, ...words: string[]) => {
    const log: unknown = JSON.parse(deice(cwd, "check", "--format", "sarif", ...words).stdout);
    assert.ok(isValid(log), ajv.errorsText(isValid.errors));
    return log.runs[0];
  };

  const statement = ASM.slice(0, -1);
  for (const run of [sarif(folder, "--unused-suppressions"), sarif(project({}), "--unused-suppressions", folder)]) {
    assert.deepEqual(
      run.results.map((it) => [it.level, ...it.locations.map((at) => markedCode(run, at.physicalLocation))]),
      [
        ["error", "table"],
        ["warning", statement],
        ["warning", statement],
        ["warning", "goto end;"],
        ["warning", "huge-unroll"],
      ],
    );
    assert.ok(run.results.every((it) => run.tool.driver.rules[it.ruleIndex]?.id === it.ruleId));
    assert.equal(run.invocations[0]?.toolExecutionNotifications.length, 1);
    assert.ok(!isValid({ version: "2.1.0", runs: [{ ...run, columnKind: "bytes" }] }));
  }
  assert.deepEqual(sarif(project({})).results, []);
});

void test("the schema of deice.toml and deice accept the same settings", async () => {
  const { parse } = await import("smol-toml");
  const isValid = new Ajv({ allowUnionTypes: true }).compile(JSON.parse(deice(scratch, "schema").stdout) as object);
  const manual = fs.readFileSync(path.join(__dirname, "../../../docs/checking.md"), "utf8");
  const examples = Array.from(manual.matchAll(/```toml\n(.*?)```/gs), (match) => match[1] ?? "");
  assert.ok(examples.length > 0 && examples.every((it) => isValid(parse(it))), JSON.stringify(isValid.errors));

  const good = ['cuda = ["11.8", "12.4"]', 'flags = "-G"', 'exclude = "lib"', 'rules.huge-unroll.exclude = ["a"]'];
  const bad = ["cuda = 12.4", "exclude = [1]", "baseline = true", 'rules.huge-unroll = "warn"', "rules.a.b = 1", "a = 1"];
  for (const line of [...good, ...bad]) {
    const accepts = deice(project({ "deice.toml": line, "k.cu": "" }), "check", "--cuda", "12.8").status === 0;
    assert.deepEqual([isValid(parse(line)), accepts], [good.includes(line), good.includes(line)], line);
  }
});

void test("the HTML page shows findings by file and kernel, gaps, and the releases at risk", async (context) => {
  const file = path.join(scratch, "report.html");
  fs.writeFileSync(file, deice(project(FILES), "check", "--format", "html", "--unused-suppressions").stdout);
  const browser = await chromium.launch({ executablePath: CHROMIUM, args: ["--host-resolver-rules=MAP * ~NOTFOUND"] });
  context.after(() => browser.close());
  const page = await browser.newPage({ offline: true });
  const [requests, complaints]: [string[], string[]] = [[], []];
  page.on("request", (request) => requests.push(request.url()));
  page.on("console", (message) => complaints.push(message.text()));
  await page.goto(pathToFileURL(file).href);
  await page.screenshot({ path: path.join(DEICE_SCREENSHOTS, "report.png"), fullPage: true });
  assert.deepEqual([requests.length, complaints], [1, []]);

  assert.deepEqual(await page.locator("#findings :is(h1, h3, h4)").allInnerTexts(), [
    `new/${ODD_NAME}`,
    "Outside functions",
    "Function set",
    "Kernel fill",
    "old/relax.cu",
    "Kernel relax",
  ]);
  assert.match(await page.locator("pre").nth(1).innerText(), /😀 <\/pre><h1>/);
  assert.match(await page.locator("#gaps").innerText(), /absent\.h/);

  const row = (name: string) => page.getByRole("row").filter({ hasText: name });
  const meaning = (name: string, release: string) => row(name).getByTitle(`CUDA ${release}:`).getAttribute("class");
  assert.equal(await meaning("shared-goto-label", "6.0"), "at-risk");
  assert.equal(await meaning("shared-goto-label", "6.5"), "cannot-build");
  assert.equal(await meaning("shared-goto-label", "11.8"), "clear");
  assert.equal(await meaning("asm-named-operand", "13.5"), "at-risk");
  assert.equal(await meaning("Whole project", "12.8"), "cannot-build");
  assert.equal(await page.locator("thead .in-use").count(), 2);

  await page.getByRole("heading", { name: "old/relax.cu" }).click();
  assert.ok(await page.getByRole("heading", { name: "Kernel relax", includeHidden: true }).isHidden());
  await page.setViewportSize({ width: 400, height: 800 });
  await page.emulateMedia({ colorScheme: "dark" });
  await page.screenshot({ path: path.join(DEICE_SCREENSHOTS, "report-narrow.png"), fullPage: true });
  assert.equal(await page.evaluate("document.documentElement.scrollWidth"), 400);
});
