//! A child process that answers requests about targets with a shared libLLVM.
//!
//! A request is a line of tab-separated fields, and its answer a line that starts with `+` for
//! success or `-` for failure. A run of `llc` costs 50 times as much as a request.
//!
//! Most failures are fatal errors or crashes inside LLVM. Their handlers answer the request and
//! serve the next ones without returning, so that the cached target machines survive.
#![expect(unsafe_code, reason = "calls libLLVM")]

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeMap;
use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::path::Path;
use std::{io, ptr, slice};

use anyhow::Result;
use itertools::Itertools;
use libloading::Library;
use llvet_target::Target;
use strum::IntoEnumIterator;

type Handle = *mut c_void;
type Text = *const c_char;

/// Each failure leaks memory and stack frames, and each target machine takes megabytes. The process
/// exits at either limit, and the client starts another.
const MAX_FAILURE_COUNT: usize = 1500;
const MAX_MACHINE_COUNT: usize = 600;
const STACK_BYTES: libc::rlim_t = 120 << 20;
/// The processor time after which a request fails.
const TIMEOUT_SECONDS: libc::time_t = 1;

/// The index of `MCSubtargetInfoCtorFn` among the words of `llvm::Target`.
const SUBTARGET_CONSTRUCTOR_INDEX: usize = 11;

thread_local! {
    static LIBRARY: OnceCell<Library> = const { OnceCell::new() };
    static MACHINES: RefCell<BTreeMap<String, Handle>> = const { RefCell::new(BTreeMap::new()) };
    static FAILURE_COUNT: Cell<usize> = const { Cell::new(0) };
}

#[repr(C)]
#[derive(Clone, Copy)]
struct StringRef(*const u8, usize);

impl From<&str> for StringRef {
    fn from(text: &str) -> Self {
        Self(text.as_ptr(), text.len())
    }
}

/// `llvm::Twine` for a C string.
#[repr(C)]
struct Twine([Text; 4], [u8; 2]);

/// `llvm::Triple`, with room for later fields.
#[repr(C)]
#[derive(Default)]
struct Triple {
    text: [usize; 4],
    /// The architecture, its variant, the vendor, the system, the environment and the format.
    components: [c_int; 16],
}

/// Calls the function `$name` of libLLVM, whose signature the arguments and the result give.
macro_rules! call {
    ($name:expr $(, $argument:expr => $ty:ty)* $(; $result:ty)?) => {{
        let address = find_symbol($name).expect("libLLVM exports the function");
        // SAFETY: each use has the signature in LLVM's headers, and passes live objects. If that
        // does not hold for a version, only this disposable process is affected.
        let function: extern "C" fn($($ty),*) $(-> $result)? = unsafe { std::mem::transmute(address) };
        function($($argument),*)
    }};
}

fn find_symbol(name: &str) -> Option<Handle> {
    // SAFETY: the symbol is only used as an address.
    LIBRARY.with(|library| unsafe { Some(*library.get()?.get::<Handle>(name).ok()?) })
}

fn read_text(text: Text) -> String {
    // SAFETY: LLVM returns and reports C strings.
    unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned()
}

fn to_c_string(text: &str) -> CString {
    CString::new(text).expect("a request has no null byte")
}

pub fn run(library: &Path) -> Result<()> {
    // SAFETY: the path names a libLLVM, whose initializers have no preconditions.
    let library = unsafe { Library::new(library)? };
    LIBRARY.with(|cell| drop(cell.set(library)));
    for target in Target::iter() {
        for part in ["TargetInfo", "Target", "TargetMC", "AsmPrinter", "AsmParser"] {
            let name = format!("LLVMInitialize{target}{part}");
            if find_symbol(&name).is_some() {
                call!(&name);
            }
        }
    }
    call!("LLVMInstallFatalErrorHandler", handle_fatal_error => extern "C" fn(Text) -> !);
    // SAFETY: the structures are zeroed and then filled as `setrlimit` and `sigaction` expect.
    unsafe {
        let limit = libc::rlimit { rlim_cur: STACK_BYTES, rlim_max: STACK_BYTES };
        libc::setrlimit(libc::RLIMIT_STACK, &limit);
        let mut action: libc::sigaction = std::mem::zeroed();
        action.sa_sigaction = handle_signal as extern "C" fn(c_int) -> ! as usize;
        action.sa_flags = libc::SA_NODEFER;
        for signal in [libc::SIGSEGV, libc::SIGILL, libc::SIGFPE, libc::SIGTRAP, libc::SIGPROF] {
            libc::sigaction(signal, &action, ptr::null_mut());
        }
    }
    send_answer(Ok("ready".into()));
    serve_requests()
}

fn serve_requests() -> ! {
    let mut line = String::new();
    while FAILURE_COUNT.get() < MAX_FAILURE_COUNT
        && MACHINES.with_borrow(BTreeMap::len) < MAX_MACHINE_COUNT
        && io::stdin().read_line(&mut line).is_ok_and(|length| length > 0)
    {
        restart_timer();
        send_answer(answer_request(&line.trim_end_matches('\n').split('\t').collect_vec()));
        line.clear();
    }
    exit_process()
}

fn exit_process() -> ! {
    // SAFETY: it has no preconditions. LLVM's destructors must not run after a failure.
    unsafe { libc::_exit(0) }
}

fn restart_timer() {
    let after = |tv_sec| libc::timeval { tv_sec, tv_usec: 0 };
    let timer = libc::itimerval { it_interval: after(0), it_value: after(TIMEOUT_SECONDS) };
    // SAFETY: `timer` is valid, and the previous value is not requested.
    unsafe { libc::setitimer(libc::ITIMER_PROF, &timer, ptr::null_mut()) };
}

fn send_answer(answer: Result<String, String>) {
    match answer {
        Ok(value) => println!("+{value}"),
        Err(message) => println!("-{}", message.lines().next().unwrap_or_default()),
    }
}

fn fail_request(message: String) -> ! {
    send_answer(Err(message));
    FAILURE_COUNT.set(FAILURE_COUNT.get() + 1);
    serve_requests()
}

extern "C" fn handle_fatal_error(message: Text) -> ! {
    fail_request(read_text(message))
}

extern "C" fn handle_signal(signal: c_int) -> ! {
    if signal == libc::SIGPROF {
        // The signal may have interrupted the allocator, so the process cannot continue.
        FAILURE_COUNT.set(MAX_FAILURE_COUNT);
    }
    fail_request(format!("signal {signal}"))
}

extern "C" fn handle_diagnostic(diagnostic: Handle, _: Handle) {
    const ERROR_SEVERITY: c_int = 0;
    if call!("LLVMGetDiagInfoSeverity", diagnostic => Handle; c_int) == ERROR_SEVERITY {
        fail_request(read_text(call!("LLVMGetDiagInfoDescription", diagnostic => Handle; Text)));
    }
}

fn answer_request(fields: &[&str]) -> Result<String, String> {
    match *fields {
        ["compile", triple, cpu, features, module] => {
            compile_module(get_machine(triple, cpu, features)?, module).map(|()| String::new())
        }
        ["layout", triple] => {
            let machine = create_machine(triple, "", "")?;
            let layout = call!("LLVMCreateTargetDataLayout", machine => Handle; Handle);
            call!("LLVMDisposeTargetMachine", machine => Handle);
            Ok(read_text(call!("LLVMCopyStringRepOfTargetData", layout => Handle; Text)))
        }
        ["computed-layout", triple] => compute_layout(triple),
        ["features", triple, cpu, features, names] => {
            list_enabled(triple, cpu, Some(features), names)
        }
        ["default-features", triple, cpu, names] => list_enabled(triple, cpu, None, names),
        ["name", position, value] => match (position.parse(), value.parse()) {
            (Ok(position), Ok(value)) => get_component_name(position, value),
            _ => Err("expected a position and a value".into()),
        },
        _ => Err("unknown request".into()),
    }
}

fn find_target(triple: &CStr) -> Result<Handle, String> {
    let (mut target, mut message) = (ptr::null_mut(), ptr::null());
    let status = call!("LLVMGetTargetFromTriple", triple.as_ptr() => Text,
        &mut target => &mut Handle, &mut message => &mut Text; c_int);
    if status == 0 { Ok(target) } else { Err(read_text(message)) }
}

/// A target machine with the default options of `llc`.
fn create_machine(triple: &str, cpu: &str, features: &str) -> Result<Handle, String> {
    const DEFAULT_OPTIMIZATION: c_int = 2;
    let [triple, cpu, features] = [triple, cpu, features].map(to_c_string);
    Ok(call!("LLVMCreateTargetMachine", find_target(&triple)? => Handle, triple.as_ptr() => Text,
        cpu.as_ptr() => Text, features.as_ptr() => Text, DEFAULT_OPTIMIZATION => c_int,
        0 => c_int, 0 => c_int; Handle))
}

fn get_machine(triple: &str, cpu: &str, features: &str) -> Result<Handle, String> {
    let key = format!("{triple} {cpu} {features}");
    if let Some(machine) = MACHINES.with_borrow(|machines| machines.get(&key).copied()) {
        return Ok(machine);
    }
    let machine = create_machine(triple, cpu, features)?;
    MACHINES.with_borrow_mut(|machines| machines.insert(key, machine));
    Ok(machine)
}

fn compile_module(machine: Handle, text: &str) -> Result<(), String> {
    const RETURN_STATUS: c_int = 2;
    const ASSEMBLY_FILE: c_int = 0;
    let context = call!("LLVMContextCreate"; Handle);
    call!("LLVMContextSetDiagnosticHandler", context => Handle,
        handle_diagnostic => extern "C" fn(Handle, Handle), ptr::null_mut() => Handle);
    let input = call!("LLVMCreateMemoryBufferWithMemoryRangeCopy", text.as_ptr() => *const u8,
        text.len() => usize, c"probe".as_ptr() => Text; Handle);
    let (mut module, mut output, mut message) = (ptr::null_mut(), ptr::null_mut(), ptr::null());
    let mut status = call!("LLVMParseIRInContext", context => Handle, input => Handle,
        &mut module => &mut Handle, &mut message => &mut Text; c_int);
    if status == 0 {
        let layout = call!("LLVMCreateTargetDataLayout", machine => Handle; Handle);
        call!("LLVMSetModuleDataLayout", module => Handle, layout => Handle);
        call!("LLVMDisposeTargetData", layout => Handle);
        status = call!("LLVMVerifyModule", module => Handle, RETURN_STATUS => c_int,
            &mut message => &mut Text; c_int);
    }
    if status == 0 {
        status = call!("LLVMTargetMachineEmitToMemoryBuffer", machine => Handle, module => Handle,
            ASSEMBLY_FILE => c_int, &mut message => &mut Text, &mut output => &mut Handle; c_int);
        call!("LLVMDisposeMemoryBuffer", output => Handle);
    }
    call!("LLVMContextDispose", context => Handle);
    if status == 0 { Ok(()) } else { Err(read_text(message)) }
}

/// The object is boxed, because its `std::string` may point into itself.
fn parse_triple(text: &CStr) -> Box<Triple> {
    const C_STRING_AND_EMPTY: [u8; 2] = [3, 1];
    let twine = Twine([text.as_ptr(), ptr::null(), ptr::null(), ptr::null()], C_STRING_AND_EMPTY);
    let mut triple = Box::<Triple>::default();
    call!("_ZN4llvm6TripleC1ERKNS_5TwineE", &mut triple => &mut Triple, &twine => &Twine);
    triple
}

/// The layout by `Triple::computeDataLayout`, which needs no back end but is new in LLVM 22.
fn compute_layout(triple: &str) -> Result<String, String> {
    const FUNCTION: &str = "_ZNK4llvm6Triple17computeDataLayoutB5cxx11ENS_9StringRefE";
    /// `std::string`, whose pointer is to its own buffer if the text fits there.
    #[repr(C)]
    struct CxxString(Text, usize, [u8; 16]);
    find_symbol(FUNCTION).ok_or("the function is missing")?;
    let triple = parse_triple(&to_c_string(triple));
    let CxxString(text, length, buffer) =
        call!(FUNCTION, &triple => &Triple, "".into() => StringRef; CxxString);
    Ok(if length < buffer.len() {
        String::from_utf8_lossy(&buffer[..length]).into()
    } else {
        read_text(text)
    })
}

/// The features among `names` of an `MCSubtargetInfo`. With `features`, it has only those and the
/// CPU's. Without, the target's constructor also resolves aliases and adds those of the triple.
fn list_enabled(
    triple: &str,
    cpu: &str,
    features: Option<&str>,
    names: &str,
) -> Result<String, String> {
    type Constructor = extern "C" fn(&Triple, StringRef, StringRef) -> Handle;
    let triple = to_c_string(triple);
    let target = find_target(&triple)?.cast::<Constructor>();
    // SAFETY: the field has had this index and type since before LLVM 15.
    let construct = unsafe { *target.add(SUBTARGET_CONSTRUCTOR_INDEX) };
    let initial_cpu = if features.is_some() { "generic" } else { cpu };
    let subtarget = construct(&parse_triple(&triple), initial_cpu.into(), "".into());
    if let Some(features) = features {
        // The CPU is also the default CPU to tune for, whose features can imply instructions.
        call!("_ZN4llvm15MCSubtargetInfo18setDefaultFeaturesENS_9StringRefES1_S1_",
            subtarget => Handle, cpu.into() => StringRef, cpu.into() => StringRef,
            features.into() => StringRef);
    }
    let address = find_symbol("_ZNK4llvm15MCSubtargetInfo13checkFeaturesENS_9StringRefE");
    // SAFETY: this is the signature in the mangled name.
    let check: extern "C" fn(Handle, StringRef) -> bool =
        unsafe { std::mem::transmute(address.ok_or("no checkFeatures")?) };
    let enabled = names.split_whitespace().filter(|&flag| check(subtarget, flag.into()));
    Ok(enabled.map(|flag| &flag[1..]).join(" "))
}

/// The name of the enumerator `value` for the component of a triple at `position`. LLVM does not
/// export the number of enumerators, so a name counts only if it parses back to `value`.
fn get_component_name(position: usize, value: c_int) -> Result<String, String> {
    let (function, field_index) = [
        ("_ZN4llvm6Triple15getArchTypeNameENS0_8ArchTypeE", 0),
        ("_ZN4llvm6Triple17getVendorTypeNameENS0_10VendorTypeE", 2),
        ("_ZN4llvm6Triple13getOSTypeNameENS0_6OSTypeE", 3),
        ("_ZN4llvm6Triple22getEnvironmentTypeNameENS0_15EnvironmentTypeE", 4),
    ][position];
    let StringRef(start, length) = call!(function, value => c_int; StringRef);
    if start.is_null() || length > 32 {
        return Err("not a name".into());
    }
    // SAFETY: for a `value` out of range this may fault, which fails the request.
    let name = String::from_utf8_lossy(unsafe { slice::from_raw_parts(start, length) });
    let text = CString::new("x-".repeat(position) + &name).map_err(|error| error.to_string())?;
    match parse_triple(&text).components[field_index] == value {
        true => Ok(name.into()),
        false => Err("not a name".into()),
    }
}
