//! URIs to paths, and back.

use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use tower_lsp_server::ls_types::Uri;

use crate::disk::canonical;

/// What tells documents apart. URIs compare as strings, though `c%3A` and `C:` name one drive.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Address {
    File(PathBuf),
    /// An untitled buffer, or a document that the editor gets from elsewhere.
    Other(String),
}

impl Address {
    pub fn of(uri: &Uri) -> Self {
        to_path(uri).map_or_else(|| Self::Other(uri.as_str().to_owned()), Self::File)
    }
}

/// The library's conversion takes any scheme and any host for a local file.
pub fn to_path(uri: &Uri) -> Option<PathBuf> {
    let (_, rest) =
        uri.as_str().split_once(':').filter(|(scheme, _)| scheme.eq_ignore_ascii_case("file"))?;
    let (host, path) = match rest.strip_prefix("//") {
        Some(rest) => rest.split_at(rest.find('/')?),
        None => ("", rest),
    };
    // A file has no query and no fragment, so a raw `?` or `#` is part of its name.
    let path = percent_decode_str(path).decode_utf8().ok()?;
    let path = match host {
        "" | "localhost" if cfg!(windows) => PathBuf::from(path.trim_start_matches('/')),
        "" | "localhost" => PathBuf::from(&*path),
        _ if cfg!(windows) => PathBuf::from(format!("//{host}{path}")),
        _ => return None,
    };
    path.is_absolute().then_some(path)
}

/// A file name for a document that has no file of its own: it differs for each URI, and keeps the
/// extension.
pub fn stand_in_name(uri: &Uri) -> String {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-');
    utf8_percent_encode(uri.as_str(), RESERVED).to_string()
}

/// A folder that is open in the editor.
#[derive(Clone, PartialEq)]
pub struct Root {
    pub path: PathBuf,
    /// The editor may have reached it through a link.
    spelled: PathBuf,
}

impl Root {
    pub fn of(uri: &Uri) -> Option<Self> {
        to_path(uri).map(|spelled| Self { path: canonical(&spelled), spelled })
    }
}

/// Spelled as the editor would, so that it does not open a second copy of the file.
pub fn of_path(path: &Path, roots: &[Root]) -> Option<Uri> {
    let spelled =
        roots.iter().find_map(|root| Some(root.spelled.join(path.strip_prefix(&root.path).ok()?)));
    Uri::from_file_path(spelled.as_deref().unwrap_or(path))
}
