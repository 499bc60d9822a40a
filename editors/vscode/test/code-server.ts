import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import * as path from "node:path";
import * as readline from "node:readline";

const USER_SETTINGS = {
  "chat.disableAIFeatures": true,
  "editor.minimap.enabled": false,
  "extensions.autoCheckUpdates": false,
  "extensions.autoUpdate": false,
  "extensions.ignoreRecommendations": true,
  "files.autoSave": "off",
  "git.enabled": false,
  "security.workspace.trust.banner": "never",
  "security.workspace.trust.startupPrompt": "never",
  "telemetry.telemetryLevel": "off",
  "update.mode": "none",
  "workbench.enableExperiments": false,
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
};

/** VS Code's server with the extension installed, and all its state in one folder. */
export class CodeServer {
  private constructor(
    private readonly child: ChildProcess,
    readonly host: string,
  ) {}

  static async start(program: string, vsix: string, state: string, settings: object, variables: object): Promise<CodeServer> {
    const env = {
      ...process.env,
      ...variables,
      // Anything else selects a public gallery.
      EXTENSIONS_GALLERY: "{}",
      // The launcher runs the first `node` that it finds, and needs the one beside it.
      PATH: [path.dirname(program), process.env.PATH].join(path.delimiter),
      XDG_CACHE_HOME: path.join(state, "cache"),
      XDG_CONFIG_HOME: path.join(state, "config"),
      XDG_DATA_HOME: path.join(state, "share"),
    };
    fs.mkdirSync(path.join(state, "data/User"), { recursive: true });
    const userSettings = JSON.stringify({ ...USER_SETTINGS, ...settings });
    fs.writeFileSync(path.join(state, "data/User/settings.json"), userSettings);
    const common = ["--user-data-dir", path.join(state, "data"), "--extensions-dir", path.join(state, "extensions")];
    common.push("--disable-telemetry", "--disable-update-check");
    execFileSync(program, [...common, "--install-extension", vsix], { env });

    const options = [...common, "--bind-addr", "127.0.0.1:0", "--auth", "none", "--disable-proxy"];
    const child = spawn(program, options, { env, detached: true, stdio: ["ignore", "pipe", "ignore"] });
    for await (const line of readline.createInterface(child.stdout)) {
      const host = /listening on http:\/\/([\d.:]+)/.exec(line)?.[1];
      if (host !== undefined) {
        child.stdout.resume();
        return new CodeServer(child, host);
      }
    }
    throw new Error(`${program} ended before it listened`);
  }

  /** Of a window with a folder, a file, or both. */
  url({ folder, file }: { folder?: string; file?: string }): string {
    const query = new URLSearchParams(folder === undefined ? { ew: "true" } : { folder });
    if (file !== undefined) {
      query.set("payload", JSON.stringify([["openFile", `vscode-remote://${this.host}${file}`]]));
    }
    return `http://${this.host}/?${query.toString()}`;
  }

  /** The whole group, since the launcher is a shell script. */
  async stop(): Promise<void> {
    if (this.child.pid !== undefined && this.child.exitCode === null) {
      const exited = once(this.child, "exit");
      process.kill(-this.child.pid, "SIGKILL");
      await exited;
    }
  }
}
