import * as vscode from "vscode";

import { type Status, asText } from "./status";

/** No build has it, so it leaves every file all of its own. An empty value would give way to deice.toml. */
const ALL = "all";

/** Lets the user pick one of the build's configurations for the active document, or all. */
export async function pickConfiguration(status: Status | undefined): Promise<void> {
  const settings = vscode.workspace.getConfiguration("deice");
  const names = status?.configurations ?? [];
  if (names.length === 0 && !settings.get("configuration")) {
    void vscode.window.showInformationMessage("deice: open a CUDA file whose build has configurations first.");
    return;
  }
  const items = [ALL, ...names].map((name) => ({
    name,
    label: name === ALL ? "All configurations" : asText(name),
    description: name === (status?.configuration ?? ALL) ? "current" : undefined,
  }));
  const picked = await vscode.window.showQuickPick(items, { placeHolder: "The configuration to check" });
  if (picked) {
    const { Global, Workspace } = vscode.ConfigurationTarget;
    await settings.update("configuration", picked.name, vscode.workspace.workspaceFolders ? Workspace : Global);
  }
}
