//! `llvm-as` for a version that is only available as the shared library in rustc's sysroot.
//!
//! LLVM aborts on some inputs, so callers run this task in a child process.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::process::{self, Command};
use std::{fs, ptr};

use anyhow::Result;
use libloading::Library;
use llvet_ir::Version;

use crate::llvm;

#[derive(clap::Args)]
pub struct Arguments {
    /// The path of libLLVM.
    library: PathBuf,
    /// Print the module after auto-upgrade.
    #[arg(long)]
    print: bool,
}

type Handle = *mut c_void;
type Message = *const c_char;

/// `LLVMReturnStatusAction`
const RETURN_STATUS: c_int = 2;

pub fn find_in_rustc_sysroot(version: Version) -> Result<Option<PathBuf>> {
    let sysroot = llvm::output(Command::new("rustc").args(["--print", "sysroot"]))?;
    let prefix = format!("libLLVM.so.{version}.");
    let entries = fs::read_dir(PathBuf::from(sysroot.trim()).join("lib"))?;
    let library =
        entries.flatten().find(|it| it.file_name().to_string_lossy().starts_with(&prefix));
    Ok(library.map(|entry| entry.path()))
}

/// Exits with status 1 and LLVM's message if the module is invalid.
#[expect(unsafe_code, reason = "calls LLVM's C API")]
pub fn run(arguments: &Arguments) -> Result<()> {
    let mut text = Vec::new();
    io::stdin().read_to_end(&mut text)?;
    // SAFETY: the signatures are those of LLVM's C API, and each handle lives until the process
    // exits. A failing call sets `message` to a C string.
    unsafe {
        let library = Library::new(&arguments.library)?;
        let create_context = library.get::<extern "C" fn() -> Handle>("LLVMContextCreate")?;
        let create_buffer = library.get::<extern "C" fn(*const u8, usize, Message) -> Handle>(
            "LLVMCreateMemoryBufferWithMemoryRangeCopy",
        )?;
        let parse = library
            .get::<extern "C" fn(Handle, Handle, &mut Handle, &mut Message) -> c_int>(
                "LLVMParseIRInContext2",
            )?;
        let verify = library
            .get::<extern "C" fn(Handle, c_int, &mut Message) -> c_int>("LLVMVerifyModule")?;
        let print = library.get::<extern "C" fn(Handle) -> Message>("LLVMPrintModuleToString")?;

        let buffer = create_buffer(text.as_ptr(), text.len(), c"<stdin>".as_ptr());
        let (mut module, mut message) = (ptr::null_mut(), ptr::null());
        let is_invalid = parse(create_context(), buffer, &mut module, &mut message) != 0
            || verify(module, RETURN_STATUS, &mut message) != 0;
        if is_invalid {
            io::stderr().write_all(CStr::from_ptr(message).to_bytes())?;
        } else if arguments.print {
            io::stdout().write_all(CStr::from_ptr(print(module)).to_bytes())?;
        }
        process::exit(is_invalid.into())
    }
}
