// Runs the user's build under `deice build`. The server finds its record, and shows the failures.

import * as vscode from "vscode";

import { findProgram } from "./program";

const LAST_COMMAND = "buildCommand";

export async function runBuild(context: vscode.ExtensionContext, recovers: boolean): Promise<void> {
  const active = vscode.window.activeTextEditor?.document.uri;
  const folder = (active && vscode.workspace.getWorkspaceFolder(active)) ?? vscode.workspace.workspaceFolders?.[0];
  if (!folder || !vscode.workspace.isTrusted) {
    void vscode.window.showInformationMessage("deice: a build runs the project's code; open its folder and trust it first.");
    return;
  }
  const command = await vscode.window.showInputBox({
    title: "Run a Build",
    prompt: `The command that builds ${folder.name}`,
    value: context.workspaceState.get(LAST_COMMAND, "make"),
    ignoreFocusOut: true,
  });
  if (!command) {
    return;
  }
  await context.workspaceState.update(LAST_COMMAND, command);
  const shell = process.platform === "win32" ? ["cmd.exe", "/c"] : ["/bin/sh", "-c"];
  const words = ["build", ...(recovers ? ["--recover"] : []), "--", ...shell, command];
  const execution = new vscode.ProcessExecution(findProgram(context.extensionPath), words, { cwd: folder.uri.fsPath });
  await vscode.tasks.executeTask(new vscode.Task({ type: "process" }, folder, "build", "deice", execution, []));
}
