// The commands that bring in the compiler's own word: a triage, a confirming compile, and a build log.

import * as vscode from "vscode";

import { pickToolkit } from "./release";
import { type Failure, STOPPED, type Server } from "./server";

type Task = "triage" | "confirm";

/** `file` is given by the server's code action. */
export async function compileFile(server: Server, task: Task, file?: vscode.Uri): Promise<void> {
  const uri = file ?? vscode.window.activeTextEditor?.document.uri;
  if (!uri) {
    void vscode.window.showInformationMessage(`deice: open the CUDA file to ${task} first.`);
    return;
  }
  const failure = await server.execute(`deice.${task}`, uri);
  if (failure === STOPPED) {
    const what = task === "triage" ? "triage" : "compile";
    void vscode.window.showInformationMessage(`deice: the ${what} ended, since the server was stopped. Run it again.`);
  } else if (failure?.needsCompiler) {
    void offerToolkits(server, task, uri, failure.message);
  } else {
    show(failure);
  }
}

async function offerToolkits(server: Server, task: Task, uri: vscode.Uri, message: string): Promise<void> {
  if ((await vscode.window.showErrorMessage(`deice: ${message}`, "Pick a Toolkit")) && (await pickToolkit(server))) {
    await compileFile(server, task, uri);
  }
}

/** `file` is given from the Explorer's menu. */
export async function loadBuildLog(server: Server, file?: vscode.Uri): Promise<void> {
  const defaultUri = vscode.workspace.workspaceFolders?.[0]?.uri;
  const log = file ?? (await vscode.window.showOpenDialog({ title: "Load a Build Log", defaultUri }))?.[0];
  if (log) {
    show(await server.execute("deice.loadLog", log));
    await vscode.commands.executeCommand("workbench.panel.markers.view.focus");
  }
}

/** VS Code would show a thrown error in a modal dialog, perhaps minutes later and in the middle of typing. */
export function show(failure: Failure | undefined): void {
  if (failure) {
    void vscode.window.showErrorMessage(`deice: ${failure.message}`);
  }
}
