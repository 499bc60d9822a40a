import * as vscode from "vscode";

import { loadBuildLog, triageFile } from "./compiler";
import { pickConfiguration } from "./configuration";
import { Server } from "./server";
import { StatusItem } from "./status";

let server: Server | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const log = vscode.window.createOutputChannel("deice", { log: true });
  const status = new StatusItem();
  const current = new Server(context.extensionPath, log, status);
  server = current;
  context.subscriptions.push(
    log,
    status,
    vscode.commands.registerCommand("deice.triageFile", () => triageFile(current)),
    vscode.commands.registerCommand("deice.stopTriage", () => current.execute("deice.cancelTriage")),
    vscode.commands.registerCommand("deice.loadBuildLog", (file?: vscode.Uri) => loadBuildLog(current, file)),
    vscode.commands.registerCommand("deice.clearResults", () => current.execute("deice.clear")),
    vscode.commands.registerCommand("deice.pickConfiguration", () => pickConfiguration(status.current())),
    vscode.commands.registerCommand("deice.restart", () => current.restart()),
    vscode.commands.registerCommand("deice.showLog", () => {
      log.show();
    }),
    vscode.workspace.onDidChangeConfiguration(async (event) => {
      if (event.affectsConfiguration("deice.path")) {
        await current.restart();
      } else if (event.affectsConfiguration("deice")) {
        await current.sendSettings();
      }
    }),
    // A relative `deice.path` counts only from now on, and compilers may run.
    vscode.workspace.onDidGrantWorkspaceTrust(() => current.restart()),
  );
  await current.restart();
}

export function deactivate(): Promise<void> | undefined {
  return server?.stop();
}
