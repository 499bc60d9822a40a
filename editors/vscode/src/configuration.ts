import * as fs from "node:fs";
import * as path from "node:path";
import * as vscode from "vscode";

import { type Status, asText } from "./status";

/** No build has it, so it leaves every file all of its own. An empty value would give way to deice.toml. */
const ALL = "all";
const SETTING = "configurationPerBuild";

/** Lets the user pick one of the configurations of the active document's build, or all. Other builds keep theirs. */
export async function pickConfiguration(status: Status | undefined): Promise<void> {
  if (status?.configurations === undefined || status.buildFolder === undefined) {
    void vscode.window.showInformationMessage("deice: open a CUDA file whose build has configurations first.");
    return;
  }
  const items = [ALL, ...status.configurations].map((name) => ({
    name,
    label: name === ALL ? "All configurations" : asText(name),
    description: name === (status.configuration ?? ALL) ? "current" : undefined,
  }));
  const other = { name: undefined, label: "Another CUDA version…" };
  const picked = await vscode.window.showQuickPick([...items, other], { placeHolder: "The configuration to check" });
  if (picked?.name !== undefined) {
    await store(status.buildFolder, picked.name);
  } else if (picked) {
    await vscode.commands.executeCommand("deice.pickRelease");
  }
}

async function store(buildFolder: string, name: string): Promise<void> {
  const settings = vscode.workspace.getConfiguration("deice");
  const stored = settings.inspect<Record<string, string>>(SETTING);
  const first = vscode.workspace.workspaceFolders?.[0];
  if (!first) {
    await settings.update(SETTING, { ...stored?.globalValue, [buildFolder]: name }, vscode.ConfigurationTarget.Global);
    return;
  }
  // Relative, since a workspace's settings are often committed. The server's paths have no links in them.
  const key = path.relative(fs.realpathSync(first.uri.fsPath), buildFolder).replaceAll(path.sep, "/") || ".";
  await settings.update(SETTING, { ...stored?.workspaceValue, [key]: name }, vscode.ConfigurationTarget.Workspace);
}
