// The commands that bring in the compiler's own word: a triage, and a build log.

import * as vscode from "vscode";

import type { Server } from "./server";

export async function triageFile(server: Server): Promise<void> {
  const document = vscode.window.activeTextEditor?.document;
  if (document) {
    await server.execute("deice.triage", document.uri);
  } else {
    void vscode.window.showInformationMessage("deice: open the CUDA file to triage first.");
  }
}

/** `file` is given from the Explorer's menu. */
export async function loadBuildLog(server: Server, file?: vscode.Uri): Promise<void> {
  const defaultUri = vscode.workspace.workspaceFolders?.[0]?.uri;
  const log = file ?? (await vscode.window.showOpenDialog({ title: "Load a Build Log", defaultUri }))?.[0];
  if (log) {
    await server.execute("deice.loadLog", log);
    await vscode.commands.executeCommand("workbench.panel.markers.view.focus");
  }
}
