//! The variable arguments of `printf` and `scanf`.

use bstr::{BStr, ByteSlice};
use llvet_analysis::{Callee, Evaluator, Step};
use llvet_db::View;
use llvet_ir::{FloatKind, Type, TypeKind};
use llvet_verify::{Rule, Safety, Severity};

use super::reporter::Reporter;
use super::strings;

pub static FORMAT_ARGUMENTS: Rule = Rule {
    name: "format-arguments",
    severity: Severity::Warning,
    summary: "The arguments of `printf` or `scanf` disagree with the format.",
    explanation: "C promotes a variable argument to `int` or `double`, and in IR the front end must do \
        so. `printf` reads garbage for a `float`, for a value of another type and for a missing \
        argument. GPU targets have their own `printf`, and are exempt.",
    wrong: "@format = constant [3 x i8] c\"%f\\00\"\n\ndeclare i32 @printf(ptr, ...)\n\n\
        define void @f(float %x) {\n  call i32 (ptr, ...) @printf(ptr @format, float %x)\n  ret void\n}\n",
    right: "@format = constant [3 x i8] c\"%f\\00\"\n\ndeclare i32 @printf(ptr, ...)\n\n\
        define void @f(double %x) {\n  call i32 (ptr, ...) @printf(ptr @format, double %x)\n  ret void\n}\n",
};

/// The prefixes of the triples whose `printf` does not follow C.
const GPU_ARCHITECTURES: [&str; 5] = ["spir", "amdg", "r600", "nvptx", "dxil"];

/// The argument that a conversion specification consumes.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Expected {
    /// An `int`, of which the conversion uses this many bits.
    Int(u32),
    Long,
    LongLong,
    Size,
    Double,
    LongDouble,
    /// `%p`, which any value of the size of a pointer serves.
    Address,
    Pointer,
    String,
}

pub fn check<'a>(
    reporter: &Reporter,
    evaluator: &mut Evaluator<'a>,
    step: &Step<'a, '_>,
    format_index: usize,
) {
    let Some(call) = step.instruction.as_call() else { return };
    let format = strings::read(reporter, evaluator, step, format_index);
    let triple = reporter.view.triple();
    if GPU_ARCHITECTURES.iter().any(|it| triple.starts_with_str(it)) {
        return;
    }
    let conversions = format
        .as_deref()
        .map_or_default(|it| parse_format(it, matches!(step.callee, Callee::Scan { .. })));
    let target = Target::new(reporter.view, &triple);
    let mut conversions = conversions.into_iter();
    for (index, argument) in call.arguments.iter().enumerate().skip(format_index + 1) {
        let (ty, span) = (&argument.ty, argument.full_span());
        match conversions.next() {
            // Where `int` has 16 bits, `double` may have 32.
            _ if matches!(ty.kind(), TypeKind::Float(FloatKind::Float | FloatKind::Half))
                && target.pointer_width > 16 =>
            {
                let message =
                    format_args!("a '{ty}' is passed to '...', where C passes a 'double'");
                reporter.report(&FORMAT_ARGUMENTS, (span, 0), span, message, |report| {
                    report.fix(Safety::Unsafe, "Extend it to 'double'", |editor| {
                        let name =
                            editor.derived_local(evaluator.body(), argument.local(), "double");
                        let value = reporter.view.text(argument.span);
                        editor.insert_instruction_before(
                            step.instruction,
                            format!("%{name} = fpext {ty} {value} to double"),
                        )?;
                        editor.replace(argument.type_span, "double")?;
                        editor.replace(argument.span, format_args!("%{name}"))
                    });
                });
            }
            Some((text, expected)) => match target.describe_mismatch(expected, ty) {
                Some(description) => {
                    let message =
                        format_args!("'{text}' expects {description}, but this argument is '{ty}'");
                    reporter.report(&FORMAT_ARGUMENTS, (span, 0), span, message, |report| {
                        report.related(call.arguments[format_index].span, "the format");
                    });
                }
                None if expected == Expected::String => {
                    drop(strings::read(reporter, evaluator, step, index))
                }
                None => {}
            },
            None => {}
        }
    }
    if let Some((text, _)) = conversions.next() {
        let message = format_args!("the call has no argument for '{text}' in this format");
        reporter.report_at(&FORMAT_ARGUMENTS, call.arguments[format_index].span, message);
    }
}

/// The widths of C's types.
struct Target {
    pointer_width: u32,
    /// `None` if the module names no target.
    long_width: Option<u32>,
}

impl Target {
    fn new(view: &View, triple: &[u8]) -> Self {
        let pointer_width = view.target_data_layout().pointer(0).bits;
        let is_windows =
            ["windows", "win32", "mingw", "uefi"].iter().any(|it| triple.contains_str(it));
        let long_width = if is_windows { 32 } else { pointer_width.clamp(32, 64) };
        Self { pointer_width, long_width: (!triple.is_empty()).then_some(long_width) }
    }

    /// What `expected` requires, unless `ty` serves it.
    fn describe_mismatch(&self, expected: Expected, ty: &Type) -> Option<String> {
        // A pointer and an integer of its width are passed alike.
        let width = match *ty.kind() {
            TypeKind::Integer(width) => Some(width),
            TypeKind::Pointer(_) => Some(self.pointer_width),
            _ => None,
        };
        let int_width = self.pointer_width.min(32);
        let require_width =
            |required: u32| (width != Some(required)).then(|| format!("'i{required}'"));
        match expected {
            Expected::Int(used) if width.is_some_and(|it| (used..int_width).contains(&it)) => None,
            Expected::Int(_) => require_width(int_width),
            Expected::Long if self.long_width.is_none() && width == Some(32) => None,
            Expected::Long => require_width(self.long_width.unwrap_or(64)),
            Expected::LongLong => require_width(64),
            Expected::Size => require_width(self.pointer_width),
            Expected::Double if *ty == Type::DOUBLE || (ty.is_float() && int_width == 16) => None,
            Expected::Double => Some("'double'".into()),
            Expected::LongDouble => {
                (!ty.is_float() && !ty.is_pointer()).then(|| "a 'long double'".into())
            }
            Expected::Address if width == Some(self.pointer_width) => None,
            _ => (!ty.is_pointer()).then(|| "a pointer".into()),
        }
    }
}

/// The specification of each argument, up to the first that is not standard C.
fn parse_format(mut format: &[u8], is_scan: bool) -> Vec<(&BStr, Expected)> {
    let mut conversions = Vec::new();
    while let Some(start) = format.find_byte(b'%') {
        format = &format[start..];
        let skip = |index: usize, set: &[u8]| {
            index + format[index..].iter().take_while(|it| set.contains(it)).count()
        };
        let modifier_start = skip(1, b"-+ #'0123456789.*");
        let modifier_end = skip(modifier_start, b"hljztL");
        let Some(&letter) = format.get(modifier_end) else { break };
        let (options, modifier) =
            (&format[1..modifier_start], &format[modifier_start..modifier_end]);
        let (text, rest) = format.split_at(modifier_end + 1);
        format = rest;
        let expected = match (letter, modifier) {
            (b'%', _) => continue,
            (b'd' | b'i' | b'o' | b'u' | b'x' | b'X', _) => match modifier {
                b"" => Expected::Int(32),
                b"h" => Expected::Int(16),
                b"hh" => Expected::Int(8),
                b"l" => Expected::Long,
                b"z" | b"t" => Expected::Size,
                b"ll" | b"j" => Expected::LongLong,
                _ => break,
            },
            (b'c', _) => Expected::Int(8),
            (b'a' | b'A' | b'e' | b'E' | b'f' | b'F' | b'g' | b'G', b"L") => Expected::LongDouble,
            (b'a' | b'A' | b'e' | b'E' | b'f' | b'F' | b'g' | b'G', _) => Expected::Double,
            (b's', b"") if !options.contains(&b'.') => Expected::String,
            (b's' | b'n', _) => Expected::Pointer,
            (b'p', _) => Expected::Address,
            _ => break,
        };
        // In `scanf`, `*` suppresses the assignment. In `printf`, it takes a width or a precision.
        let stars = options.iter().filter(|&&it| it == b'*');
        match is_scan {
            true => conversions
                .extend((stars.count() == 0).then_some((text.as_bstr(), Expected::Pointer))),
            false => {
                let arguments = stars.map(|_| Expected::Int(32)).chain([expected]);
                conversions.extend(arguments.map(|it| (text.as_bstr(), it)));
            }
        }
    }
    conversions
}
