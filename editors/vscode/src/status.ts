import * as vscode from "vscode";

/** The server's `deice/status` notification. */
export interface Status {
  uri: string;
  checked: boolean;
  cuda: string | null;
  cudaOrigin: string | null;
  archs: string[] | null;
  flagsOrigin: string | null;
  problem: string | null;
  /** All that the build has for the document; absent if it has none. */
  configurations?: string[];
  /** The one that is picked. */
  configuration?: string;
  /** Of the build that has the configurations. */
  buildFolder?: string;
  /** Neither the project nor `deice.cuda` names the release. */
  cudaIsAssumed?: boolean;
  /** A sentence for each setting that overrides the project's own value. */
  overrides?: string[];
}

interface Appearance {
  text: string;
  /** Plain text, since it quotes the user's files. */
  tooltip: string;
  command: string | vscode.Command;
  level?: "warning" | "error";
}

const MAX_ARCHS_SHOWN = 3;

const OPEN_SETTINGS = { title: "Open Settings", command: "workbench.action.openSettings", arguments: ["deice."] };

const STOPPED: Appearance = {
  text: "$(error) deice: stopped",
  tooltip: "The server is not running. Click for its log, then run deice: Restart Server.",
  command: "deice.showLog",
  level: "error",
};

/** Shows what the active document is checked for. */
export class StatusItem implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem("status", vscode.StatusBarAlignment.Right);
  private readonly statuses = new Map<string, Status>();
  private isStopped = false;
  private readonly subscriptions = vscode.Disposable.from(
    this.item,
    vscode.window.onDidChangeActiveTextEditor(() => {
      this.render();
    }),
    vscode.workspace.onDidCloseTextDocument((document) => {
      this.statuses.delete(document.uri.toString());
      this.render();
    }),
  );

  constructor() {
    this.item.name = "deice";
  }

  update(uri: vscode.Uri, status: Status): void {
    this.statuses.set(uri.toString(), status);
    this.render();
  }

  reset(server: "running" | "stopped"): void {
    this.isStopped = server === "stopped";
    this.statuses.clear();
    this.render();
  }

  /** Of the active document. */
  current(): Status | undefined {
    return this.statuses.get(vscode.window.activeTextEditor?.document.uri.toString() ?? "");
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private render(): void {
    const status = this.current();
    const appearance = this.isStopped ? STOPPED : status && describe(status);
    if (!appearance) {
      this.item.hide();
      return;
    }
    this.item.text = appearance.text;
    this.item.tooltip = appearance.tooltip;
    this.item.command = appearance.command;
    this.item.backgroundColor =
      appearance.level && new vscode.ThemeColor(`statusBarItem.${appearance.level}Background`);
    this.item.show();
  }
}

function describe(status: Status): Appearance | undefined {
  const { checked, cuda, cudaOrigin, archs, flagsOrigin, problem, configuration } = status;
  const { configurations = [], overrides = [] } = status;
  if (problem !== null) {
    return { text: "$(error) deice: settings mistake", tooltip: problem, command: OPEN_SETTINGS, level: "error" };
  }
  if (!checked) {
    return undefined;
  }
  const known = archs ?? [];
  const shown = known.length > MAX_ARCHS_SHOWN ? [`${String(known.length)} architectures`] : known;
  const tooltip = [
    cuda === null
      ? "The CUDA release is unknown: the project names none, and no nvcc is on PATH."
      : `CUDA ${cuda}, from ${cudaOrigin ?? "an unknown place"}`,
    `Architectures: ${archs === null ? "unknown" : archs.join(", ") || "PTX only"}`,
    flagsOrigin === null ? "nvcc's flags are unknown; the setting deice.flags gives them." : `Flags from ${flagsOrigin}`,
  ];
  const picksConfiguration = configurations.length > 0 && cuda !== null;
  tooltip.push(
    ...overrides,
    picksConfiguration
      ? `Configurations: ${configuration ?? configurations.join(", ")}. Click to pick one.`
      : "Click to pick a release.",
  );
  const picked = configuration === undefined ? [] : [`(${asText(configuration)})`];
  return {
    text: ["deice: CUDA", cuda ?? "unknown", ...shown, ...picked, ...(overrides.length > 0 ? ["(overridden)"] : [])].join(" "),
    tooltip: tooltip.join("\n"),
    command: picksConfiguration ? "deice.pickConfiguration" : "deice.pickRelease",
    level: cuda === null || overrides.length > 0 ? "warning" : undefined,
  };
}

/** VS Code reads `$(name)` in a label as an icon, and Visual Studio's projects are full of it. */
export function asText(label: string): string {
  return label.replaceAll("$(", "\\$(");
}
