//! A child process whose descendants are killed with it.

use std::io;
use std::process::{Child, Command};

/// Dropping it kills every process in the tree.
pub struct ProcessTree {
    pub root: Child,
    #[cfg(unix)]
    _group: ProcessGroup,
}

impl ProcessTree {
    #[cfg(unix)]
    pub fn spawn(mut command: Command) -> io::Result<Self> {
        use std::os::unix::process::CommandExt;
        let group = ProcessGroup::create()?;
        let root = command.process_group(group.watchdog.id().cast_signed()).spawn()?;
        Ok(Self { root, _group: group })
    }

    #[cfg(not(unix))]
    pub fn spawn(mut command: Command) -> io::Result<Self> {
        Ok(Self { root: command.spawn()? })
    }
}

impl Drop for ProcessTree {
    fn drop(&mut self) {
        #[cfg(not(unix))]
        Command::new("taskkill")
            .args(["/T", "/F", "/PID", &self.root.id().to_string()])
            .output()
            .ok();
        self.root.kill().ok();
        self.root.wait().ok();
    }
}

/// Its leader is a shell that kills the group at the end of its input. So no process outlives
/// llvet, whether that exits, is interrupted or is killed.
#[cfg(unix)]
struct ProcessGroup {
    watchdog: Child,
}

#[cfg(unix)]
impl ProcessGroup {
    fn create() -> io::Result<Self> {
        use std::os::unix::process::CommandExt;
        use std::process::Stdio;
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", "read -r line; kill -s KILL 0"]).process_group(0);
        shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        Ok(Self { watchdog: shell.spawn()? })
    }
}

#[cfg(unix)]
impl Drop for ProcessGroup {
    fn drop(&mut self) {
        use rustix::process::{Pid, Signal, kill_process_group};
        kill_process_group(Pid::from_child(&self.watchdog), Signal::KILL).ok();
        self.watchdog.wait().ok();
    }
}
