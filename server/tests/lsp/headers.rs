//! Findings in headers, and files that depend on each other.

use serde_json::json;

use crate::client::Client;
use crate::samples::{ASM, ASM_RULE, MODERN};
use crate::text::{list, only, string, titled, with_code};

const MAIN: &str = "/* #include \"outer.cuh\" */\n#include \"other.cuh\"\n#include \"outer.cuh\"\n";

fn write_headers(client: &Client) {
    client.write("other.cuh", "");
    client.write("outer.cuh", "#include \"inner.h\"\n");
    client.write("inner.h", ASM);
}

fn start() -> Client {
    let client = Client::start(MODERN);
    write_headers(&client);
    client
}

#[test]
fn a_finding_in_a_header_is_shown_and_fixed_from_the_include_that_leads_to_it() {
    let mut client = start();
    let ((uri, diagnostics), header) = (client.open("main.cu", MAIN), client.uri("inner.h"));
    let finding = only(&diagnostics, ASM_RULE);
    assert_eq!(finding["range"]["start"]["line"], 2);
    assert_eq!(client.units.slice(MAIN, &finding["range"]), "#include \"outer.cuh\"");
    assert!(string(&finding["message"]).starts_with("in inner.h:3: "));
    let place = &finding["relatedInformation"][0]["location"];
    assert_eq!(place["uri"], header);
    assert!(client.units.slice(ASM, &place["range"]).starts_with("asm("));
    let actions = client.actions(&uri, finding);
    assert!(client.applied(titled(&actions, "Number"), &header, ASM).contains("%0"));
    titled(&actions, "Ignore asm-named-operand at inner.h:3");
}

#[test]
fn gaps_in_headers_are_one_hint_at_the_include() {
    let mut client = start();
    client.write("inner.h", "#include \"absent.h\"\n#include \"gone.h\"\n");
    let (_, diagnostics) = client.open("main.cu", MAIN);
    let gap = only(&diagnostics, "gap");
    assert_eq!(gap["range"]["start"]["line"], 2);
    assert_eq!(list(&gap["relatedInformation"]).len(), 2);
}

#[test]
fn without_the_projects_check_a_plain_header_needs_an_open_cuda_file_that_includes_it() {
    let options = json!({"capabilities": {}, "initializationOptions": {"check_project": false}});
    let mut client = Client::start_with(MODERN, options);
    write_headers(&client);
    let header = client.uri("inner.h");
    assert_eq!(client.open_as(&header, "cpp", ASM), json!([]));
    let (main, _) = client.open("main.cu", MAIN);
    let diagnostics = client.until_count(&header, ASM_RULE, 1);
    assert_eq!(only(&diagnostics, ASM_RULE)["range"]["start"]["line"], 2);
    client.close(&main);
    client.until_count(&header, ASM_RULE, 0);
}

#[test]
fn a_cuda_header_is_checked_alone_until_a_source_gives_it_context() {
    let mut client = Client::start(MODERN);
    let (header, diagnostics) =
        client.open("lane.cuh", &format!("#ifndef PORTABLE\n{ASM}#endif\n"));
    only(&diagnostics, ASM_RULE);
    let (main, _) = client.open("main.cu", "");
    client.replace_text(&main, 2, "#define PORTABLE\n#include \"lane.cuh\"\n");
    client.until_count(&header, ASM_RULE, 0);
    client.close(&main);
    client.until_count(&header, ASM_RULE, 1);
}

#[test]
fn an_unsaved_edit_to_a_header_rechecks_its_users_and_closing_it_undoes_that() {
    let mut client = start();
    let ((main, _), header) = (client.open("main.cu", MAIN), client.uri("inner.h"));
    only(&client.open_as(&header, "cpp", ASM), ASM_RULE);
    assert!(with_code(&client.replace_text(&header, 2, ""), ASM_RULE).is_empty());
    client.until_count(&main, ASM_RULE, 0);
    client.close(&header);
    client.until_count(&main, ASM_RULE, 1);
}

#[test]
fn saves_and_watched_files_bring_in_changes_on_disk() {
    let mut client = Client::start(MODERN);
    let watchers =
        client.next("client/registerCapability")["registrations"][0]["registerOptions"].to_string();
    assert!(watchers.contains("cuh") && watchers.contains("deice.toml"), "{watchers}");
    let (main, _) = client.open("main.cu", MAIN);
    write_headers(&client);
    let created = json!({"changes": [{"uri": client.uri("outer.cuh"), "type": 1}]});
    client.notify("workspace/didChangeWatchedFiles", created);
    client.until_count(&main, ASM_RULE, 1);
    client.write("inner.h", "");
    client.save(&main);
    client.until_count(&main, ASM_RULE, 0);
}

#[test]
fn a_changed_header_is_noticed_for_a_client_that_watches_nothing() {
    let mut client = Client::start_with(MODERN, json!({"capabilities": {}}));
    write_headers(&client);
    let (main, diagnostics) = client.open("main.cu", MAIN);
    only(&diagnostics, ASM_RULE);
    client.write("inner.h", "");
    client.until_count(&main, ASM_RULE, 0);
}

#[cfg(unix)]
#[test]
fn a_project_behind_a_link_keeps_the_editors_paths_and_each_buffers_text() {
    use crate::client::{rich_capabilities, uri_of};

    let mut client = Client::spawn();
    client.write("deice.toml", MODERN);
    write_headers(&client);
    let link = client.root().with_file_name("link");
    std::os::unix::fs::symlink(client.root(), &link).unwrap();
    client.initialize(json!({"capabilities": rich_capabilities(), "rootUri": uri_of(&link)}));
    let linked = uri_of(&link.join("main.cu"));
    let diagnostics = client.open_as(&linked, "cuda", MAIN);
    let place = &only(&diagnostics, ASM_RULE)["relatedInformation"][0]["location"];
    assert_eq!(place["uri"], uri_of(&link.join("inner.h")));
    assert_eq!(client.open("main.cu", "").1, json!([]));
    only(&client.replace_text(&linked, 2, MAIN), ASM_RULE);
}

#[test]
fn the_constant_memory_of_a_link_follows_an_edit_of_another_of_its_files() {
    const RULE: &str = "constant-memory-overflow";
    const LARGE: &str = "__constant__ float large[12000];\n";
    let mut client = Client::start("cuda = \"11.8\"\n");
    client.write("Makefile", "app:\n\tnvcc -rdc=true a.cu b.cu -o app\n");
    client.write("a.cu", LARGE);
    client.write("b.cu", "");
    let (large, _) = client.open("a.cu", LARGE);
    let (small, _) = client.open("b.cu", "__constant__ float small[8000];\n");
    client.until_count(&large, RULE, 1);
    client.close(&small);
    client.until_count(&large, RULE, 0);
}
