import * as vscode from "vscode";

import { runBuild } from "./build";
import { compileFile, loadBuildLog, show } from "./compiler";
import { pickConfiguration } from "./configuration";
import { watchForCuda } from "./discovery";
import { SHOW_PAGE, showPage } from "./pages";
import { followCompiler, pickRelease, pickToolkit } from "./release";
import { Server } from "./server";
import { StatusItem } from "./status";

let server: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("deice", { log: true });
  const status = new StatusItem();
  const current = new Server(context.extensionPath, log, status);
  server = current;
  const restartIfWanted = async (): Promise<void> => {
    if (current.isWanted) {
      await current.restart();
    }
  };
  context.subscriptions.push(
    log,
    status,
    vscode.commands.registerCommand("deice.triageFile", (file?: vscode.Uri) => compileFile(current, "triage", file)),
    vscode.commands.registerCommand("deice.confirmFile", (file?: vscode.Uri) => compileFile(current, "confirm", file)),
    vscode.commands.registerCommand("deice.stopTriage", () => current.execute("deice.cancelTriage").then(show)),
    vscode.commands.registerCommand("deice.runBuild", () => runBuild(context, false)),
    vscode.commands.registerCommand("deice.recoverBuild", () => runBuild(context, true)),
    vscode.commands.registerCommand("deice.loadBuildLog", (file?: vscode.Uri) => loadBuildLog(current, file)),
    vscode.commands.registerCommand("deice.clearResults", () => current.execute("deice.clear").then(show)),
    vscode.commands.registerCommand("deice.pickConfiguration", () => pickConfiguration(status.current())),
    vscode.commands.registerCommand("deice.pickRelease", () => pickRelease(current, status.current())),
    vscode.commands.registerCommand("deice.pickToolkit", () => pickToolkit(current)),
    vscode.commands.registerCommand(SHOW_PAGE, showPage),
    vscode.commands.registerCommand("deice.restart", () => current.restart()),
    vscode.commands.registerCommand("deice.showLog", () => {
      log.show();
    }),
    vscode.workspace.onDidChangeConfiguration(async (event) => {
      if (event.affectsConfiguration("deice.path")) {
        await restartIfWanted();
      } else if (event.affectsConfiguration("deice")) {
        await current.sendSettings();
      }
      if (event.affectsConfiguration("deice.nvcc")) {
        await followCompiler();
      }
    }),
    // A relative `deice.path` counts only from now on, and compilers may run.
    vscode.workspace.onDidGrantWorkspaceTrust(restartIfWanted),
    watchForCuda(() => void current.start()),
  );
}

export function deactivate(): Promise<void> | undefined {
  return server?.stop();
}
