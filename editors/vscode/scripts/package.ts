// Makes a .vsix for this platform, with the server inside: npm run package -- [BINARY [OUTPUT]]

import * as fs from "node:fs";
import * as path from "node:path";

import { createVSIX } from "@vscode/vsce";
import { buildSync } from "esbuild";

const extension = path.dirname(__dirname);
const name = process.platform === "win32" ? "deice.exe" : "deice";
const [binary = path.join(extension, "../../target/release", name), output = "deice.vsix"] = process.argv.slice(2);

if (!fs.existsSync(binary)) {
  console.error(`${binary} does not exist; run \`cargo build --release\` first, or name another binary`);
  process.exit(2);
}
fs.rmSync(path.join(extension, "bin"), { recursive: true, force: true });
fs.cpSync(binary, path.join(extension, "bin", name), { dereference: true });
fs.copyFileSync(path.join(extension, "../../LICENSE"), path.join(extension, "LICENSE"));

buildSync({
  absWorkingDir: extension,
  entryPoints: ["src/extension.ts"],
  outfile: "out/extension.js",
  bundle: true,
  platform: "node",
  target: "node20",
  external: ["vscode"],
});

createVSIX({
  cwd: extension,
  packagePath: output,
  target: `${process.platform}-${process.arch}`,
  dependencies: false,
  allowMissingRepository: true,
}).catch((error: unknown) => {
  console.error(String(error));
  process.exitCode = 2;
});
