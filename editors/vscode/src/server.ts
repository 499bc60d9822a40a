import * as vscode from "vscode";
import {
  DidChangeConfigurationNotification,
  ErrorCodes,
  ExecuteCommandRequest,
  LanguageClient,
  type Middleware,
  ResponseError,
  State,
} from "vscode-languageclient/node";

import { linkToPreview } from "./pages";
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

/** Why a command did not finish. */
export interface Failure {
  message: string;
  needsCompiler?: boolean;
}

export const STOPPED: Failure = { message: "The server was stopped before it had finished." };
const NOT_RUNNING = "The server is not running; run deice: Restart Server.";

const MIDDLEWARE: Middleware = {
  handleDiagnostics(uri, diagnostics, next) {
    diagnostics.forEach(linkToPreview);
    next(uri, diagnostics);
  },
  // The code action gets the messages and buttons of the command.
  executeCommand(command, args, next): unknown {
    if (command === "deice.triage" || command === "deice.confirm") {
      return vscode.commands.executeCommand(`${command}File`, vscode.Uri.parse(String(args[0])));
    }
    return next(command, args);
  },
};

/** Keeps at most one server process running. */
export class Server {
  private client: LanguageClient | undefined;
  /** False in a window that has had no CUDA file. */
  isWanted = false;
  /** Starts and stops take turns: a setting, a command and a grant of trust may all ask at once. */
  private lastTurn = Promise.resolve();

  constructor(
    private readonly extensionPath: string,
    private readonly log: vscode.LogOutputChannel,
    private readonly status: StatusItem,
  ) {}

  /** Once; a server that has failed is started again only by `restart`. */
  start(): Promise<void> {
    return this.isWanted ? this.lastTurn : this.restart();
  }

  restart(): Promise<void> {
    this.isWanted = true;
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
  async execute(command: string, subject?: vscode.Uri): Promise<Failure | undefined> {
    const client = await this.running();
    if (!client) {
      return { message: NOT_RUNNING };
    }
    try {
      const uris = subject ? [client.code2ProtocolConverter.asUri(subject)] : [];
      await client.sendRequest(ExecuteCommandRequest.type, { command, arguments: uris });
      return this.client === client ? undefined : STOPPED;
    } catch (error) {
      if (this.client !== client || !(error instanceof ResponseError) || error.code === ErrorCodes.PendingResponseRejected) {
        this.log.info(`${command} was cut off: ${String(error)}`);
        return STOPPED;
      }
      return { ...(error.data as Partial<Failure> | undefined), message: error.message };
    }
  }

  /** Undefined if the server does not run, which the user is told. */
  async request<T>(method: string): Promise<T | undefined> {
    const client = await this.running();
    if (!client) {
      void vscode.window.showErrorMessage(`deice: ${NOT_RUNNING}`);
    }
    return client?.sendRequest<T>(method);
  }

  private async running(): Promise<LanguageClient | undefined> {
    await this.start();
    return this.client?.isRunning() ? this.client : undefined;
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
      { documentSelector: DOCUMENTS, initializationOptions: settings, outputChannel: this.log, middleware: MIDDLEWARE },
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
