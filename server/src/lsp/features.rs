//! What the client can do, and what the server offers it.

use tower_lsp_server::ls_types::{
    ClientCapabilities, CodeActionKind, CodeActionOptions, ExecuteCommandOptions, MarkupKind, OneOf,
    PositionEncodingKind, ServerCapabilities, TextDocumentSyncKind, TextDocumentSyncOptions,
    WorkspaceFoldersServerCapabilities, WorkspaceServerCapabilities,
};

use super::actions::FIX_ALL;
use super::commands;
use crate::text::Columns;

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
    pub fn of(client: &ClientCapabilities) -> Self {
        let (document, workspace) = (client.text_document.as_ref(), client.workspace.as_ref());
        let encodings = client.general.as_ref().and_then(|it| it.position_encodings.as_ref());
        let hover_formats = document.and_then(|it| it.hover.as_ref()?.content_format.as_ref());
        let has_utf8 = encodings.is_some_and(|list| list.contains(&PositionEncodingKind::UTF8));
        let is_on = |flag: Option<bool>| flag == Some(true);
        Self {
            columns: if has_utf8 { Columns::Utf8 } else { Columns::Utf16 },
            related_information: is_on(document.and_then(|it| it.publish_diagnostics.as_ref()?.related_information)),
            markdown: hover_formats.is_some_and(|formats| formats.contains(&MarkupKind::Markdown)),
            disabled_actions: is_on(document.and_then(|it| it.code_action.as_ref()?.disabled_support)),
            versioned_edits: is_on(workspace.and_then(|it| it.workspace_edit.as_ref()?.document_changes)),
            answers_configuration: is_on(workspace.and_then(|it| it.configuration)),
            watches_files: is_on(workspace.and_then(|it| it.did_change_watched_files?.dynamic_registration)),
            progress: is_on(client.window.as_ref().and_then(|it| it.work_done_progress)),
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
        let commands = ExecuteCommandOptions { commands: commands::ALL.map(String::from).into(), ..Default::default() };
        let folders =
            WorkspaceFoldersServerCapabilities { supported: Some(true), change_notifications: Some(OneOf::Left(true)) };
        let is_utf8 = self.columns == Columns::Utf8;
        ServerCapabilities {
            position_encoding: Some(if is_utf8 { PositionEncodingKind::UTF8 } else { PositionEncodingKind::UTF16 }),
            text_document_sync: Some(sync.into()),
            hover_provider: Some(true.into()),
            code_action_provider: Some(actions.into()),
            execute_command_provider: Some(commands),
            workspace: Some(WorkspaceServerCapabilities { workspace_folders: Some(folders), file_operations: None }),
            ..Default::default()
        }
    }
}
