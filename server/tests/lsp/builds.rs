//! What the server takes from build files.

use serde_json::{Value, json};

use crate::client::Client;
use crate::samples::{ASM, ASM_RULE, GOTO_RULE, GOTOS};
use crate::text::{only, string};

const CMAKE: &str = include_str!("../../../editors/fixtures/debug-only/CMakeLists.txt");

fn start(cuda: &str, files: &[(&str, &str)]) -> Client {
    let mut client = Client::spawn();
    client.write("deice.toml", format!("cuda = \"{cuda}\"\n"));
    files.iter().for_each(|(name, text)| client.write(name, text));
    client.initialize(json!({"capabilities": {}}));
    client
}

#[test]
fn the_status_lists_the_configurations_and_one_can_be_picked() {
    let mut client = start("6.0", &[("CMakeLists.txt", CMAKE), ("settle.cu", GOTOS)]);
    let (uri, diagnostics) = client.open("settle.cu", GOTOS);
    assert!(string(&only(&diagnostics, GOTO_RULE)["message"]).contains("Debug"));
    let all = client.next("deice/status");
    assert_eq!((&all["configurations"][0], &all["configuration"]), (&json!("Debug"), &Value::Null));
    client.configure(json!({"configuration": "Release"}));
    client.until_count(&uri, GOTO_RULE, 0);
    let picked = client.next("deice/status");
    assert_eq!(
        (&picked["configurations"], &picked["configuration"]),
        (&all["configurations"], &json!("Release"))
    );
}

#[test]
fn a_changed_build_rechecks_the_files_whose_flags_it_changes() {
    let build = format!("{CMAKE}add_library(other other.cu)\n");
    let mut client = start(
        "6.0",
        &[("CMakeLists.txt", &build), ("settle.cu", GOTOS), ("other.cu", ""), ("loose.cu", "")],
    );
    assert_eq!(client.next_pass(), 3);
    client.write("CMakeLists.txt", build + "target_compile_options(other PRIVATE -lineinfo)\n");
    assert_eq!(client.next_pass(), 1);
    client.write("CMakeLists.txt", CMAKE.replace(" -G", ""));
    client.until_count(&client.uri("settle.cu"), GOTO_RULE, 1);
    client.until_count(&client.uri("settle.cu"), GOTO_RULE, 0);
}

#[test]
fn a_cpp_file_is_checked_once_an_ignored_database_compiles_it_as_cuda() {
    let mut client = start(
        "12.8",
        &[(".gitignore", "build\n"), ("k.cu", ""), ("open.cpp", ASM), ("closed.cpp", ASM)],
    );
    let open = client.uri("open.cpp");
    assert_eq!(client.open_as(&open, "cpp", ASM), json!([]));
    client.next_pass();
    let entry = |file| json!({"directory": client.root(), "file": file, "command": format!("nvcc -x cu -c {file}")});
    client.write(
        "build/compile_commands.json",
        json!(["open.cpp", "closed.cpp"].map(entry)).to_string(),
    );
    client.until_count(&open, ASM_RULE, 1);
    client.until_count(&client.uri("closed.cpp"), ASM_RULE, 1);
}

#[test]
fn a_broken_build_file_is_listed_whether_it_is_open_or_not() {
    let mut client = start("6.0", &[("CMakeLists.txt", CMAKE), ("settle.cu", "")]);
    client.next_pass();
    let (uri, broken) = (client.uri("CMakeLists.txt"), format!("{CMAKE}set(UNCLOSED \"\n"));
    client.write("CMakeLists.txt", &broken);
    let diagnostics = client.until_count(&uri, "gap", 1);
    assert_eq!(diagnostics[0]["severity"], 3);
    assert_eq!(client.open_as(&uri, "cmake", &broken), diagnostics);
    assert!(
        string(&only(&client.open("settle.cu", "").1, "gap")["message"])
            .starts_with("in CMakeLists.txt:")
    );
    client.write("CMakeLists.txt", CMAKE);
    client.until_count(&uri, "gap", 0);
}

#[test]
fn a_configuration_is_picked_for_one_build() {
    let files = [
        ("a/CMakeLists.txt", CMAKE),
        ("a/settle.cu", GOTOS),
        ("b/CMakeLists.txt", CMAKE),
        ("b/settle.cu", GOTOS),
    ];
    let mut client = start("6.0", &files);
    let (uri, _) = client.open("a/settle.cu", GOTOS);
    assert_eq!(client.next("deice/status")["buildFolder"], json!(client.root().join("a")));
    client.configure(json!({"configurations": {"a": "Release"}}));
    client.until_count(&uri, GOTO_RULE, 0);
    only(&client.open("b/settle.cu", GOTOS).1, GOTO_RULE);
}

#[test]
fn flags_that_override_a_build_files_say_so() {
    let mut client = start("6.0", &[("CMakeLists.txt", CMAKE), ("settle.cu", GOTOS)]);
    client.configure(json!({"flags": "-arch=sm_30"}));
    let message = client.next_message();
    assert!(
        message.contains("`deice.flags` (-arch=sm_30) overrides")
            && message.contains("CMakeLists.txt"),
        "{message}"
    );
}
