import assert from "node:assert/strict";
import * as fs from "node:fs";
import * as path from "node:path";

import { eventually } from "./workbench";

const REPOSITORY = path.join(__dirname, "../../..");
const ON_SAVE = { "deice.compileOnSave": true, "deice.compile_on_save": true };

/** A part of test-workspace, whose settings name programs of its own and ask for compiles. */
export class Project {
  readonly folder: string;
  /** Counts its starts, and runs the server. */
  private readonly program: string;
  /** Counts its starts, of which there must be none. */
  private readonly compiler: string;

  constructor(parent: string) {
    this.folder = path.join(parent, "test-workspace");
    this.program = path.join(parent, "counting-deice");
    this.compiler = path.join(parent, "counting-nvcc");
    this.add("test-workspace/heat-solver");
    this.add("test-workspace/point-cloud");
    for (const file of [this.program, this.compiler]) {
      fs.writeFileSync(file, '#!/bin/sh\nprintf . >> "$0.starts"\nexec "$DEICE_BINARY" "$@"\n', { mode: 0o755 });
      fs.writeFileSync(`${file}.starts`, "");
    }
    fs.mkdirSync(path.join(this.folder, ".vscode"));
    this.configure({});
  }

  /** Copies in a folder of the repository. */
  add(folder: string, name = path.basename(folder)): void {
    fs.cpSync(path.join(REPOSITORY, folder), path.join(this.folder, name), { recursive: true });
  }

  configure(settings: Record<string, unknown>): void {
    const all = { "deice.path": this.program, "deice.nvcc": this.compiler, ...ON_SAVE, ...settings };
    fs.writeFileSync(path.join(this.folder, ".vscode/settings.json"), JSON.stringify(all));
  }

  starts(): number {
    return fs.statSync(`${this.program}.starts`).size;
  }

  compiles(): number {
    return fs.statSync(`${this.compiler}.starts`).size;
  }

  async untilSaved(file: string, pattern: RegExp): Promise<void> {
    await eventually(() => {
      assert.match(fs.readFileSync(path.join(this.folder, file), "utf8"), pattern);
    });
  }
}
