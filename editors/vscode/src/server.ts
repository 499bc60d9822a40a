import * as vscode from "vscode";
import { DidChangeConfigurationNotification, ExecuteCommandRequest, LanguageClient, State } from "vscode-languageclient/node";

import { findProgram } from "./program";
import { settings } from "./settings";
import type { Status, StatusItem } from "./status";

/** C and C++ documents may be headers of CUDA files, so the server must see their unsaved text. */
const DOCUMENTS = [
  { language: "cuda-cpp", scheme: "untitled" },
  ...["cuda-cpp", "cpp", "c"].map((language) => ({ language, scheme: "file" })),
  // A flag fix edits these, so it must know their unsaved text too.
  { scheme: "file", pattern: "**/{CMakeLists.txt,GNUmakefile,Makefile,makefile,.cproject}" },
  { scheme: "file", pattern: "**/*.{cmake,mk,vcxproj,props}" },
];

/** Keeps at most one server process running. */
export class Server {
  private client: LanguageClient | undefined;
  /** Starts and stops take turns: a setting, a command and a grant of trust may all ask at once. */
  private lastTurn = Promise.resolve();

  constructor(
    private readonly extensionPath: string,
    private readonly log: vscode.LogOutputChannel,
    private readonly status: StatusItem,
  ) {}

  restart(): Promise<void> {
    return this.inTurn(async () => {
      await this.stopClient();
      await this.startClient();
    });
  }

  stop(): Promise<void> {
    return this.inTurn(() => this.stopClient());
  }

  sendSettings(): Promise<void> {
    return this.inTurn(async () => {
      if (this.client?.isRunning()) {
        await this.client.sendNotification(DidChangeConfigurationNotification.type, { settings: settings() });
      }
    });
  }

  /** Runs one of the server's commands, which shows its own results. It may take minutes, so it takes no turn. */
  async execute(command: string, subject?: vscode.Uri): Promise<void> {
    await this.lastTurn;
    try {
      if (!this.client?.isRunning()) {
        throw new Error("The server is not running; run deice: Restart Server.");
      }
      const uris = subject ? [this.client.code2ProtocolConverter.asUri(subject)] : [];
      await this.client.sendRequest(ExecuteCommandRequest.type, { command, arguments: uris });
    } catch (error) {
      // VS Code would show it in a modal dialog, perhaps minutes later and in the middle of typing.
      void vscode.window.showErrorMessage(`deice: ${error instanceof Error ? error.message : String(error)}`);
    }
  }

  private inTurn(work: () => Promise<void>): Promise<void> {
    this.lastTurn = this.lastTurn.then(work).catch((error: unknown) => {
      this.log.error(String(error));
    });
    return this.lastTurn;
  }

  private async startClient(): Promise<void> {
    const command = findProgram(this.extensionPath);
    this.log.info(`Starting ${command}`);
    const client = new LanguageClient(
      "deice",
      // Not in the workspace, where Windows would look for a bare program name first.
      { command, args: ["server"], options: { cwd: this.extensionPath } },
      { documentSelector: DOCUMENTS, initializationOptions: settings, outputChannel: this.log },
    );
    this.client = client;
    client.onNotification("deice/status", (status: Status) => {
      this.status.update(client.protocol2CodeConverter.asUri(status.uri), status);
    });
    client.onDidChangeState(({ newState }) => {
      this.status.reset(newState === State.Starting || newState === State.Running ? "running" : "stopped");
    });
    try {
      await client.start();
    } catch (error) {
      this.log.error(`${command} did not start: ${String(error)}`);
      this.status.reset("stopped");
      void offerSettings();
    }
  }

  private async stopClient(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    if (client?.isRunning()) {
      // A server that hangs is killed, and must not keep the next from starting.
      await client.dispose().catch((error: unknown) => {
        this.log.warn(`The server did not stop in time: ${String(error)}`);
      });
    }
  }
}

async function offerSettings(): Promise<void> {
  const message = "deice's server did not start. Correct or clear the setting deice.path; the log has the cause.";
  const choice = await vscode.window.showErrorMessage(message, "Open Setting", "Show Log");
  if (choice === "Open Setting") {
    await vscode.commands.executeCommand("workbench.action.openSettings", "deice.path");
  } else if (choice === "Show Log") {
    await vscode.commands.executeCommand("deice.showLog");
  }
}
