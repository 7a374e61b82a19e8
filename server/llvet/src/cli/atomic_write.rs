//! Replaces a file so that, even after a failure, it contains either its old text or its new one.

use std::fs;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, ensure};

/// Keeps the permissions and the owner, and writes through a symbolic link.
pub fn replace(path: &Path, old: &[u8], new: &[u8]) -> Result<()> {
    let metadata = fs::metadata(path)?;
    ensure!(metadata.is_file(), "it is not a regular file");
    let path = path.canonicalize()?;
    ensure!(!metadata.permissions().readonly(), "it is read-only");
    // A rename would bypass the file's own permissions.
    fs::OpenOptions::new().write(true).open(&path)?;

    let directory = path.parent().context("it has no parent directory")?;
    let mut temporary = tempfile::Builder::new().prefix(".llvet-").tempfile_in(directory)?;
    temporary.as_file_mut().write_all(new)?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Any user may set a group that they belong to, but only root can change the owner.
        fchown(&temporary, None, Some(metadata.gid())).ok();
        fchown(&temporary, Some(metadata.uid()), None).ok();
    }
    temporary.as_file().set_permissions(metadata.permissions())?;
    temporary.as_file().sync_all()?;

    // It is already the new text if two of the paths given lead to this file.
    let current = fs::read(&path)?;
    ensure!(current == old || current == new, "it changed on disk meanwhile");
    temporary.persist(&path).map_err(|failure| failure.error)?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_changed_meanwhile_is_kept() {
        let directory = tempfile::tempdir().unwrap();
        let path = directory.path().join("a.ll");
        fs::write(&path, "theirs").unwrap();
        let error = replace(&path, b"old", b"new").unwrap_err();
        assert_eq!(error.to_string(), "it changed on disk meanwhile");
        assert_eq!(fs::read(&path).unwrap(), b"theirs");
        assert_eq!(fs::read_dir(&directory).unwrap().count(), 1);
    }
}
