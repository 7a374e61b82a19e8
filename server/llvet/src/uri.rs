//! Between URIs and paths. A URI stays the string that the editor sent, since editors differ in
//! what they escape and compare URIs as strings.

use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

/// The path of a `file:` URI.
pub fn to_path(uri: &str) -> Option<PathBuf> {
    let path = percent_decode_str(uri.strip_prefix("file:")?).decode_utf8_lossy();
    let local = ["//localhost/", "///"].iter().find_map(|host| path.strip_prefix(host));
    Some(match local {
        Some(path) if path.as_bytes().get(1) == Some(&b':') && cfg!(windows) => path.into(),
        Some(path) => format!("/{path}").into(),
        None => path.as_ref().into(),
    })
}

/// The existing file of which `uri` is a revision, such as `/a.ll` for `git:/a.ll?HEAD`.
pub fn find_revision_path(uri: &str) -> Option<PathBuf> {
    let (scheme, rest) = uri.split_once(':')?;
    let path = rest.split(['?', '#']).next()?.strip_prefix('/')?;
    if matches!(scheme, "file" | "untitled") || path.starts_with('/') {
        return None;
    }
    to_path(&format!("file:///{path}")).filter(|path| path.is_file())
}

/// The path from which the settings and the source files of the document `uri` are looked up.
pub fn find_working_path(uri: &str) -> Option<PathBuf> {
    to_path(uri).or_else(|| find_revision_path(uri))
}

/// A `file:` URI for an absolute path, and a relative reference for any other.
pub fn from_path(path: &Path) -> String {
    let slashed = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    let escaped = percent_encode(slashed.as_bytes(), ESCAPED).to_string();
    if path.is_absolute() {
        format!("file:///{}", escaped.trim_start_matches('/'))
    } else {
        escaped
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn escaped_and_raw_spellings_give_one_path() {
        let path = Path::new("/a b/[é]%.ll");
        assert_eq!(from_path(path), "file:///a%20b/%5B%C3%A9%5D%25.ll");
        for uri in [&from_path(path), "file:///a b/[é]%.ll", "file://localhost/a b/[é]%25.ll"] {
            assert_eq!(to_path(uri).as_deref(), Some(path));
        }
        assert_eq!(to_path("untitled:Untitled-1"), None);
    }
}
