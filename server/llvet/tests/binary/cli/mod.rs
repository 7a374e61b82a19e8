mod check;
mod ci;
mod config;
mod explain;
mod fix;
mod format;
mod graph;
mod limits;
mod link;
mod lit;
mod output;
mod passes;
#[cfg(unix)]
mod patch;
mod safe_fixes;
mod sarif;
