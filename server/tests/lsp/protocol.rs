//! The life of the process, and what it survives.

use serde_json::{Value, json};

use crate::client::{Client, frame};
use crate::samples::{ASM, ASM_RULE, MODERN};
use crate::text::{only, titled};

#[test]
fn it_offers_nothing_else_that_clangd_does() {
    let capabilities = Client::spawn().initialize(json!({"capabilities": {}}));
    let mut providers: Vec<_> =
        capabilities.as_object().unwrap().keys().filter(|it| it.ends_with("Provider")).collect();
    providers.sort();
    assert_eq!(providers, ["codeActionProvider", "executeCommandProvider", "hoverProvider"]);
    assert_eq!(capabilities["positionEncoding"], "utf-16");
    assert_eq!(capabilities["textDocumentSync"]["change"], 2);
}

#[test]
fn the_exit_code_says_whether_a_shutdown_came_first() {
    for (shutdown, code) in [(None, 1), (Some(Value::Null), 0), (Some(json!({})), 0)] {
        for closes_stdin in [false, true] {
            let mut client = Client::start(MODERN);
            if let Some(params) = &shutdown {
                client.request("shutdown", params.clone());
            }
            if closes_stdin {
                client.close_stdin()
            } else {
                client.send(json!({"method": "exit"}))
            }
            assert_eq!(
                client.exit_code(),
                Some(code),
                "shutdown {shutdown:?}, closes stdin: {closes_stdin}"
            );
        }
    }
}

#[test]
fn it_exits_when_stdin_closes_inside_a_frame_while_it_waits_for_the_client() {
    let mut client = Client::start(MODERN);
    client.next("client/registerCapability");
    client.send_bytes(b"Content-Length: 500\r\n\r\n{\"jsonrpc\":");
    client.close_stdin();
    assert_eq!(client.exit_code(), Some(1));
}

#[test]
fn requests_out_of_turn_or_of_unknown_form_get_errors() {
    let mut client = Client::spawn();
    let error_code = |client: &mut Client, method: &str| {
        let id = client.begin_request(method, json!({}));
        client.reply_to(id)["error"]["code"].take()
    };
    assert_eq!(error_code(&mut client, "textDocument/hover"), -32002);
    client.initialize(json!({"capabilities": {}}));
    assert_eq!(error_code(&mut client, "textDocument/hover"), -32602);
    assert_eq!(error_code(&mut client, "deice/unheardOf"), -32601);
    client.request("shutdown", Value::Null);
    assert_eq!(error_code(&mut client, "textDocument/hover"), -32600);
}

#[test]
fn a_document_may_be_opened_before_the_reply_to_initialize() {
    let mut client = Client::spawn();
    client.begin_request(
        "initialize",
        json!({"capabilities": {}, "initializationOptions": {"cuda": "12.8"}}),
    );
    only(&client.open("k.cu", ASM).1, ASM_RULE);
}

#[test]
fn a_bad_frame_costs_one_error_reply() {
    let mut client = Client::start(MODERN);
    let (uri, _) = client.open("k.cu", ASM);
    let cases: [(&[u8], i32); 10] = [
        (&frame(b"{not json"), -32700),
        (&frame(b""), -32700),
        (&frame(b"\xFF\xFE"), -32700),
        (&frame(&b"[".repeat(10_000)), -32700),
        (&frame(b"[1, 2]"), -32600),
        (&frame(br#"{"method": 5}"#), -32600),
        (b"Content-Type: text/plain\r\n\r\n{}", -32700),
        (b"Content-Length: many\r\n\r\n{}", -32700),
        (b"Content-Length: 99999999999\r\n\r\n{}", -32700),
        (b"Content-Length: 4\r\n\r\n{\"too\": \"short\"}", -32700),
    ];
    for ((bytes, code), version) in cases.into_iter().zip(2..) {
        client.send_bytes(bytes);
        only(&client.replace_text(&uri, version, ASM), ASM_RULE);
        assert_eq!(client.reply_to(Value::Null)["error"]["code"], code, "{}", bytes.escape_ascii());
    }
}

#[test]
fn a_length_that_is_too_large_does_not_swallow_the_next_frame() {
    let mut client = Client::start(MODERN);
    let body = r#"{"jsonrpc": "2.0", "method": "$/setTrace", "params": {"value": "off"}}"#;
    client.send_bytes(format!("content-length: {}\n\n{body}", body.len() + 9).as_bytes());
    only(&client.open("k.cu", ASM).1, ASM_RULE);
}

#[test]
fn broken_characters_in_a_document_keep_their_width() {
    for (encoding, broken, width) in
        [("utf-16", &br"\ud83d \\ud83d \ud83d\ude00"[..], 11), ("utf-8", b"\xE9\xFF", 2)]
    {
        let capabilities = json!({"general": {"positionEncodings": [encoding]}});
        let mut client = Client::start_with(MODERN, json!({"capabilities": capabilities}));
        let uri = client.uri("k.cu");
        let document = json!({"uri": uri, "languageId": "cuda", "version": 1, "text": ASM.replace("  asm", "/*@*/asm")});
        let open = json!({"jsonrpc": "2.0", "method": "textDocument/didOpen", "params": {"textDocument": document}});
        let open = open.to_string();
        let (before, after) = open.rsplit_once('@').unwrap();
        client.send_bytes(&frame(&[before.as_bytes(), broken, after.as_bytes()].concat()));
        let diagnostics = client.diagnostics(&uri, 1);
        assert_eq!(
            only(&diagnostics, ASM_RULE)["range"]["start"]["character"],
            "/**/".len() + width
        );
    }
}

#[test]
fn a_sloppy_uri_is_understood_and_echoed() {
    let mut client = Client::start("cuda = \"6.0\"");
    client.write("my café [1]/deice.toml", MODERN);
    let uri = format!("{}/my café [1]/100% #1.cu", client.uri("").trim_end_matches('/'));
    let diagnostics = client.open_as(&uri, "cuda", ASM);
    let actions = client.actions(&uri, only(&diagnostics, ASM_RULE));
    assert!(client.applied(titled(&actions, "Number"), &uri, ASM).contains("%0"));
}

#[test]
fn two_spellings_of_a_uri_name_one_document() {
    let mut client = Client::start(MODERN);
    let (uri, _) = client.open("k.cu", "");
    client.change(&uri.replace("k.cu", "%6B.cu"), 2, json!([{"text": ASM}]));
    only(&client.diagnostics(&uri, 2), ASM_RULE);
}

#[test]
fn messages_about_unknown_documents_are_harmless() {
    let mut client = Client::start(MODERN);
    let uri = client.uri("never-opened.cu");
    client.change(&uri, 2, json!([{"text": ASM}]));
    client.close(&uri);
    client.send(json!({"id": 4711, "result": null}));
    assert_eq!(client.actions_with(&uri, &client.units.range("", 0..0), json!({})), json!([]));
}

#[test]
fn unknown_values_of_enumerations_are_passed_over() {
    let capabilities = json!({
        "general": {"positionEncodings": ["utf-7", "utf-8"]},
        "textDocument": {"hover": {"contentFormat": ["asciidoc", "markdown"]}},
        "workspace": {"workspaceEdit": {"resourceOperations": ["copy"], "failureHandling": "retry"}},
    });
    let mut client =
        Client::start_with(MODERN, json!({"capabilities": capabilities, "trace": "compact"}));
    client.notify("$/setTrace", json!({"value": "compact"}));
    let (uri, diagnostics) = client.open("k.cu", ASM);
    let (document, range) = (json!({"uri": uri}), &only(&diagnostics, ASM_RULE)["range"]);
    let hover = client.request(
        "textDocument/hover",
        json!({"textDocument": document, "position": range["start"]}),
    );
    assert_eq!(hover["contents"]["kind"], "markdown");
    let foreign = json!({"range": range, "severity": 9, "tags": [7], "message": {"kind": "asciidoc", "value": ""}});
    let context = json!({"diagnostics": [foreign], "triggerKind": 9});
    let actions = client.request(
        "textDocument/codeAction",
        json!({"textDocument": document, "range": range, "context": context}),
    );
    titled(&actions, "Number the asm operands");
}

#[test]
fn an_unknown_dollar_request_is_refused() {
    let mut client = Client::start(MODERN);
    let id = client.begin_request("$/unknown", json!({}));
    assert_eq!(client.reply_to(id)["error"]["code"], -32601);
}

#[test]
#[cfg(unix)]
fn the_server_ends_with_the_editors_process() {
    for is_argument in [true, false] {
        let mut editor = std::process::Command::new("sleep").arg("100").spawn().unwrap();
        let argument = if is_argument {
            format!("--clientProcessId={}", editor.id())
        } else {
            "--stdio".into()
        };
        let mut client = Client::spawn_with("", &argument);
        client.initialize(
            json!({"capabilities": {}, "processId": (!is_argument).then(|| editor.id())}),
        );
        editor.kill().and_then(|()| editor.wait()).unwrap();
        assert_eq!(client.exit_code(), Some(1));
    }
}
