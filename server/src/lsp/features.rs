//! What the client can do, and what the server offers it.

use serde_json::Value;
use tower_lsp_server::ls_types::{
    CodeActionKind, CodeActionOptions, ExecuteCommandOptions, OneOf, PositionEncodingKind,
    ServerCapabilities, TextDocumentSyncKind, TextDocumentSyncOptions,
    WorkspaceFoldersServerCapabilities, WorkspaceServerCapabilities,
};

use super::commands;
use crate::text::Columns;

pub const FIX_ALL: CodeActionKind = CodeActionKind::new("source.fixAll.deice");

#[derive(Clone, Copy)]
pub struct Features {
    pub columns: Columns,
    pub related_information: bool,
    pub markdown: bool,
    pub disabled_actions: bool,
    pub versioned_edits: bool,
    pub answers_configuration: bool,
    pub watches_files: bool,
    pub progress: bool,
}

impl Features {
    /// From the client's capabilities as it sent them, where what is not understood counts as not
    /// offered.
    pub fn of(client: &Value) -> Self {
        let is_on = |pointer: &str| client.pointer(pointer) == Some(&Value::Bool(true));
        let lists = |pointer: &str, wanted: &str| {
            client
                .pointer(pointer)
                .and_then(Value::as_array)
                .is_some_and(|list| list.iter().any(|value| value == wanted))
        };
        Self {
            columns: if lists("/general/positionEncodings", "utf-8") {
                Columns::Utf8
            } else {
                Columns::Utf16
            },
            related_information: is_on("/textDocument/publishDiagnostics/relatedInformation"),
            markdown: lists("/textDocument/hover/contentFormat", "markdown"),
            disabled_actions: is_on("/textDocument/codeAction/disabledSupport"),
            versioned_edits: is_on("/workspace/workspaceEdit/documentChanges"),
            answers_configuration: is_on("/workspace/configuration"),
            watches_files: is_on("/workspace/didChangeWatchedFiles/dynamicRegistration"),
            progress: is_on("/window/workDoneProgress"),
        }
    }

    /// Nothing that clangd does well: the two run side by side.
    pub fn offer(self) -> ServerCapabilities {
        let sync = TextDocumentSyncOptions {
            open_close: Some(true),
            change: Some(TextDocumentSyncKind::INCREMENTAL),
            save: Some(true.into()),
            ..Default::default()
        };
        let actions = CodeActionOptions {
            code_action_kinds: Some(vec![CodeActionKind::QUICKFIX, FIX_ALL]),
            ..Default::default()
        };
        let commands = ExecuteCommandOptions {
            commands: commands::ALL.map(String::from).into(),
            ..Default::default()
        };
        let folders = WorkspaceFoldersServerCapabilities {
            supported: Some(true),
            change_notifications: Some(OneOf::Left(true)),
        };
        let is_utf8 = self.columns == Columns::Utf8;
        ServerCapabilities {
            position_encoding: Some(if is_utf8 {
                PositionEncodingKind::UTF8
            } else {
                PositionEncodingKind::UTF16
            }),
            text_document_sync: Some(sync.into()),
            hover_provider: Some(true.into()),
            code_action_provider: Some(actions.into()),
            execute_command_provider: Some(commands),
            workspace: Some(WorkspaceServerCapabilities {
                workspace_folders: Some(folders),
                file_operations: None,
            }),
            ..Default::default()
        }
    }
}
