//! Triage, compile on save, and who may start them.

use std::process::Command;

use serde_json::{Value, json};

use crate::client::{Client, DIAGNOSTICS, rich_capabilities};
use crate::compilers::{assert_nothing_is_left, endless_nvcc, real_nvcc, running, wait_until};
use crate::samples::{ASM, ASM_RULE, GOTOS, MODERN};
use crate::text::{list, only, string, titled, with_code};

const CODE: &str = "triage";
const TRIAGE: &str = "deice.triage";
const ACTION: &str = "Triage this file with nvcc";

/// cicc works on this for minutes.
const SLOW: &str = "__global__ void sum(float* d) {\n#pragma unroll\n  \
                    for (int i = 0; i < 200000; ++i) d[i * i % 977] += d[i] * d[i + 1];\n}\n";

fn start(project_settings: &str, options: impl FnOnce(&Client) -> Value) -> Client {
    let mut client = Client::spawn_with_path("/usr/bin:/bin");
    client.write("deice.toml", project_settings);
    let options = options(&client);
    client
        .initialize(json!({"capabilities": rich_capabilities(), "initializationOptions": options}));
    client
}

fn progress_token(client: &mut Client, title: &str) -> Value {
    client.take(|it| it["params"]["value"]["title"] == title)["params"]["token"].take()
}

fn until_progress_ends(client: &mut Client, token: &Value) {
    client.take(|it| it["params"]["token"] == *token && it["params"]["value"]["kind"] == "end");
}

fn offers_triage(client: &mut Client, uri: &str, line: u32, context: Value) -> bool {
    let at = json!({"line": line, "character": 4});
    list(&client.actions_with(uri, &json!({"start": at, "end": at}), context))
        .iter()
        .any(|it| it["title"] == ACTION)
}

#[test]
fn the_action_is_offered_on_request_and_on_a_finding_but_never_on_save() {
    let mut client = start(MODERN, |client| json!({"nvcc": endless_nvcc(client)}));
    let (uri, _) = client.open("k.cu", ASM);
    assert!(offers_triage(&mut client, &uri, 0, json!({"triggerKind": 1})));
    assert!(offers_triage(&mut client, &uri, 2, json!({"triggerKind": 2})));
    assert!(!offers_triage(&mut client, &uri, 0, json!({"triggerKind": 2})));
    assert!(!offers_triage(&mut client, &uri, 2, json!({"triggerKind": 2, "only": ["quickfix"]})));
    assert!(!client.root().join("tools/ran").exists());
}

#[test]
fn a_save_compiles_only_if_the_editor_says_so_and_trusts_the_workspace() {
    let cases = [
        (MODERN.to_owned(), json!({})),
        (format!("{MODERN}compile_on_save = true\n"), json!({})),
        (MODERN.to_owned(), json!({"compile_on_save": "yes"})),
        (MODERN.to_owned(), json!({"compile_on_save": true, "trusted": false})),
        (MODERN.to_owned(), json!({"compile_on_save": true, "trusted": false, "check_project": 7})),
    ];
    for (project_settings, mut options) in cases {
        let mut client = start(&project_settings, |client| {
            options["nvcc"] = json!(endless_nvcc(client));
            options.clone()
        });
        let (uri, _) = client.open("k.cu", ASM);
        client.save(&uri);
        client.write("deice.toml", MODERN);
        // The control: a compile that is allowed. One that came before it would have had the first bar.
        client.configure(json!({"compile_on_save": true, "trusted": true}));
        let (allowed, _) = client.open("allowed.cu", ASM);
        client.save(&allowed);
        let bar = client.take(|it| {
            it["params"]["value"]["title"].as_str().is_some_and(|it| it.starts_with("Compiling"))
        });
        assert_eq!(bar["params"]["value"]["title"], "Compiling allowed.cu", "{options}");
        client.request("shutdown", Value::Null);
    }
}

#[test]
fn a_triage_that_may_not_or_cannot_run_says_why() {
    let cases = [
        (json!({"trusted": false}), "k.cu", "cuda", "trust the workspace"),
        (json!({"nvcc": "/absent/nvcc"}), "k.cu", "cuda", "/absent/nvcc"),
        (json!({}), "host.cpp", "cpp", "no CUDA file"),
    ];
    for (options, name, language, reason) in cases {
        let mut client = start(MODERN, |_| options.clone());
        let uri = client.uri(name);
        client.open_as(&uri, language, ASM);
        let reply = client.command(TRIAGE, &[&uri]);
        assert!(string(&reply["error"]["message"]).contains(reason), "{reply}");
        assert_eq!(
            offers_triage(&mut client, &uri, 0, json!({"triggerKind": 1})),
            options["nvcc"].is_string()
        );
    }
    let mut client = start(MODERN, |_| json!({"nvcc": "tools/nvcc"}));
    assert!(client.next_message().contains("`nvcc` must be an absolute path"));
}

#[test]
fn a_later_save_or_a_changed_setting_ends_the_compile_of_a_save() {
    let mut client =
        start(MODERN, |client| json!({"nvcc": endless_nvcc(client), "compile_on_save": true}));
    let (uri, _) = client.open("k.cu", ASM);
    client.save(&uri);
    let first = progress_token(&mut client, "Compiling k.cu");
    client.save(&uri);
    until_progress_ends(&mut client, &first);
    let second = progress_token(&mut client, "Compiling k.cu");
    wait_until("the compiler", || running(&client).contains(&"sleep".into()));
    client.configure(json!({"compile_on_save": false}));
    until_progress_ends(&mut client, &second);
    assert_nothing_is_left(&client);
    assert_eq!(client.all("window/showMessage"), Vec::<Value>::new());
}

#[test]
#[ignore = "needs nvcc"]
fn every_way_to_end_a_triage_kills_the_compilers_and_removes_the_scratch_folder() {
    for way in ["progress", "request", "command", "shutdown", "stdin", "-TERM", "-HUP", "-KILL"] {
        let mut client = start("flags = [\"-cubin\"]", |_| json!({"nvcc": real_nvcc()}));
        let (uri, _) = client.open("slow.cu", SLOW);
        let request = client.begin_command(TRIAGE, &[&uri]);
        let token = progress_token(&mut client, "Triage of slow.cu");
        wait_until("cicc", || running(&client).contains(&"cicc".into()));
        // Typing goes on meanwhile.
        only(&client.replace_text(&uri, 2, ASM), ASM_RULE);
        match way {
            "progress" => client.notify("window/workDoneProgress/cancel", json!({"token": token})),
            "request" => client.notify("$/cancelRequest", json!({"id": request})),
            "command" => drop(client.command("deice.cancelTriage", &[])),
            "shutdown" => drop(client.request("shutdown", Value::Null)),
            "stdin" => client.close_stdin(),
            signal => assert!(
                Command::new("kill")
                    .args([signal, &client.process_id().to_string()])
                    .status()
                    .unwrap()
                    .success()
            ),
        }
        match way {
            "progress" | "request" | "command" => until_progress_ends(&mut client, &token),
            "shutdown" => {}
            _ => drop(client.exit_code()),
        }
        assert_nothing_is_left(&client);
    }
}

#[test]
#[ignore = "needs nvcc"]
fn the_culprit_in_an_unsaved_header_is_an_error_and_a_proven_fix_ends_it() {
    let settings = "cuda = \"13.5\"\nflags = [\"-cubin\", \"-arch=sm_80\"]\n";
    let mut client = start(settings, |_| json!({"nvcc": real_nvcc(), "compile_on_save": true}));
    client.write("lane.cuh", "");
    let (main, _) = client.open("k.cu", "// Lanes.\n#include \"lane.cuh\"\n");
    let (header, _) = client.open("lane.cuh", ASM);
    client.save(&main);
    let at_include = client.until_count(&main, CODE, 1);
    assert_eq!(only(&at_include, CODE)["range"]["start"]["line"], 1);
    let diagnostics = client.until_count(&header, CODE, 1);
    let error = only(&diagnostics, CODE);
    assert_eq!(
        (&error["severity"], &error["range"]["start"]),
        (&json!(1), &json!({"line": 2, "character": 2}))
    );
    assert!(string(&error["message"]).starts_with("cicc crashes on "), "{error}");
    assert!(
        client
            .all("$/progress")
            .iter()
            .any(|it| it["value"]["message"].to_string().contains("compiler runs: 1"))
    );

    let moved = format!("// Moved.\n{ASM}");
    let diagnostics = client.replace_text(&header, 2, &moved);
    let dated = only(&diagnostics, CODE);
    assert_eq!((&dated["severity"], &dated["range"]["start"]["line"]), (&json!(2), &json!(3)));
    let actions = client.actions(&header, dated);
    titled(&actions, "Triage k.cu, which includes this file");
    let fixed =
        client.applied(titled(&actions, "Proven: Number the asm operands"), &header, &moved);
    assert_eq!(client.replace_text(&header, 3, &fixed), json!([]));
    client.until_count(&main, CODE, 0);
    assert_nothing_is_left(&client);
}

/// The project has a rule that is wrong about 13.5.
#[test]
#[ignore = "needs nvcc"]
fn a_refuted_prediction_is_withdrawn_open_or_not_until_the_file_changes() {
    let mut client = Client::spawn_with_path("/usr/bin:/bin");
    client.write("deice.toml", "flags = [\"-cubin\", \"-G\"]\nrule_folders = [\"rules\"]");
    let manifest = "summary = \"A goto\"\nmessage = \"a goto\"\nkind = \"crash\"\nstage = \"cicc\"\n\
                    basis = \"measured\"\ntriggers = [\"goto\"]\nsignatures = [\"Aborted\"]\n\
                    once_per = \"file\"\n[[affected]]\nreleases = \">=12.8\"\n";
    client.write("rules/any-goto/rule.toml", manifest);
    client.write("rules/any-goto/query.scm", "(goto_statement) @finding");
    client.write("rules/any-goto/page.md", "It does not.");
    const GOTO_RULE: &str = "any-goto";
    client.write("k.cu", GOTOS);
    client.initialize(
        json!({"capabilities": {}, "initializationOptions": {"nvcc": real_nvcc(), "compile_on_save": true}}),
    );
    let (uri, diagnostics) = client.open("k.cu", GOTOS);
    only(&diagnostics, GOTO_RULE);
    client.save(&uri);
    client.until_count(&uri, GOTO_RULE, 0);
    // The compiler has said nothing of another release.
    for (cuda, count) in [("12.8", 1), ("13.5", 0)] {
        client.configure(json!({"cuda": cuda}));
        client.until_count(&uri, GOTO_RULE, count);
    }
    client.close(&uri);
    client.until_count(&uri, GOTO_RULE, 0);
    assert!(with_code(&client.open("k.cu", GOTOS).1, GOTO_RULE).is_empty());
    only(&client.replace_text(&uri, 2, &format!("{GOTOS}\n")), GOTO_RULE);
    client.close(&uri);
    client.until_count(&uri, GOTO_RULE, 1);
}

#[test]
#[ignore = "needs nvcc"]
fn a_save_shows_nothing_of_a_compiler_that_is_not_the_builds_release() {
    let mut client = start(MODERN, |_| json!({"nvcc": real_nvcc(), "compile_on_save": true}));
    let (uri, _) = client.open("k.cu", "__global__ void k() { undeclared(); }\n");
    client.save(&uri);
    assert!(client.next_message().contains("your nvcc is CUDA 13.5"));
    assert!(
        client.all(DIAGNOSTICS).iter().all(|it| with_code(&it["diagnostics"], CODE).is_empty())
    );
}

#[test]
fn a_cancel_is_confirmed_in_plain_words() {
    let mut client = start(MODERN, |client| json!({"nvcc": endless_nvcc(client)}));
    let (uri, _) = client.open("k.cu", ASM);
    let request = client.begin_command(TRIAGE, &[&uri]);
    progress_token(&mut client, "Triage of k.cu");
    client.command("deice.cancelTriage", &[]);
    assert_eq!(client.next_message(), "deice: The triage of k.cu was cancelled.");
    assert_eq!(client.reply_to(request).get("result"), Some(&Value::Null));
}

#[test]
fn the_release_follows_the_setting_nvcc_and_a_wrong_one_asks_for_a_toolkit() {
    let mut client = start("", |_| json!({"nvcc": "/absent/nvcc"}));
    let (uri, _) = client.open("k.cu", ASM);
    assert_eq!(client.command(TRIAGE, &[&uri])["error"]["data"], json!({"needsCompiler": true}));
    let nvcc = endless_nvcc(&client);
    client.configure(json!({"nvcc": nvcc}));
    client.until("deice/status", &uri, |it| {
        it["cuda"] == "12.8.93" && it["cudaOrigin"] == json!(nvcc)
    });
}

#[test]
#[ignore = "needs nvcc"]
fn a_result_stays_while_code_flags_and_compiler_are_the_same() {
    let mut client = start("flags = [\"-cubin\"]", |_| json!({"nvcc": real_nvcc()}));
    let (uri, _) = client.open("k.cu", ASM);
    let request = client.begin_command(TRIAGE, &[&uri]);
    progress_token(&mut client, "Triage of k.cu");
    client.configure(json!({"cuda": "13.5"}));
    client.reply_to(request);
    let other = endless_nvcc(&client);
    let cases = [
        (json!({"cuda": "13.5"}), 1),
        (json!({"flags": "-cubin"}), 1),
        (json!({"flags": "-cubin -G"}), 0),
        (json!({"cuda": "12.8"}), 1),
        (json!({"nvcc": other}), 0),
        (json!({"nvcc": real_nvcc().ancestors().nth(2)}), 1),
    ];
    for (version, (settings, count)) in (2..).zip(cases) {
        client.configure(settings.clone());
        assert_eq!(
            with_code(&client.replace_text(&uri, version, ASM), CODE).len(),
            count,
            "{settings}"
        );
    }
}

#[test]
#[ignore = "needs nvcc"]
fn a_clean_triage_ends_a_logs_error_only_if_it_speaks_for_that_build() {
    // The project's releases and flags, the log's release, the flags that the user sets then, and why the error stays.
    let cases = [
        ("13.5", "-G", "13.5", "", None),
        ("13.5", "-G", "12.8", "-lineinfo", None),
        ("13.5", "-lineinfo", "13.5", "", Some("the triage did not have its flags `-G`")),
        (
            "12.8",
            "-G",
            "12.8",
            "",
            Some("the triage used CUDA 13.5, and the file is checked for CUDA 12.8"),
        ),
        ("12.8,13.5", "-G", "12.8", "", Some("is checked for CUDA 12.8")),
    ];
    for (cuda, flags, logged, new_flags, reason) in cases {
        let mut client = start(
            &format!("cuda = \"{cuda}\"\nflags = \"-cubin {flags}\""),
            |_| json!({"nvcc": real_nvcc(), "triage_attempts": 1}),
        );
        client.write("k.cu", GOTOS);
        let death = "nvcc error   : 'ptxas' died due to signal 11 (Invalid memory reference)";
        client
            .write("build.log", format!("/usr/local/cuda-{logged}/bin/nvcc -c -G k.cu\n{death}\n"));
        client.command("deice.loadLog", &[&client.uri("build.log")]);
        client.next_message();
        let (uri, diagnostics) = client.open("k.cu", GOTOS);
        assert!(
            string(&only(&diagnostics, "build-log")["message"]).contains("\"Triage this file\"")
        );
        if !new_flags.is_empty() {
            client
                .write("deice.toml", format!("cuda = \"{cuda}\"\nflags = \"-cubin {new_flags}\""));
        }
        client.command(TRIAGE, &[&uri]);
        let message = client.next_message();
        assert!(
            reason.map_or(!message.contains("stays"), |reason| message.contains(reason)),
            "{message}"
        );
        assert_eq!(
            with_code(&client.replace_text(&uri, 2, GOTOS), "build-log").len(),
            usize::from(reason.is_some())
        );
    }
}

/// Whether its asm is compiled depends on a system header.
const UNSETTLED: &str = "#include <sys/stat.h>\n__global__ void k() {\n  \
                         if (sizeof(struct stat) < 8) asm volatile(\"griddepcontrol.wait;\");\n}\n";
const UNSETTLED_RULE: &str = "ptx-needs-newer-arch";

#[test]
#[ignore = "needs nvcc"]
fn an_info_is_settled_by_its_action_or_a_save_until_the_code_changes() {
    let mut client = start("flags = [\"-arch=sm_80\"]", |_| json!({"nvcc": real_nvcc()}));
    let (uri, diagnostics) = client.open("k.cu", UNSETTLED);
    let actions = client.actions(&uri, only(&diagnostics, UNSETTLED_RULE));
    let command = &titled(&actions, "Confirm with nvcc")["command"];
    client.command(string(&command["command"]), &[string(&command["arguments"][0])]);
    client.until_count(&uri, UNSETTLED_RULE, 0);
    assert_eq!(client.next_message(), "deice: The compile has settled k.cu.");

    let edited = client.replace_text(&uri, 2, &UNSETTLED.replace("< 8", "< 9"));
    assert_eq!(only(&edited, UNSETTLED_RULE)["severity"], 3);
    client.configure(json!({"nvcc": real_nvcc(), "compile_on_save": true}));
    client.replace_text(&uri, 3, &UNSETTLED.replace("< 8", "> 8"));
    client.save(&uri);
    client.until(DIAGNOSTICS, &uri, |params| {
        with_code(&params["diagnostics"], UNSETTLED_RULE).iter().any(|it| it["severity"] == 1)
    });
}
