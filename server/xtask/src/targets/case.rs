//! A function that calls one intrinsic, and the types and constants that it can be called with.

use std::fmt::Write;

use itertools::Itertools;
use llvet_intrinsics::{FunctionType, Intrinsic, demangle};
use llvet_ir::{Type, TypeKind};

/// A call of an intrinsic, whose operands are not constant and whose result is used.
#[derive(Clone)]
pub struct Case {
    pub intrinsic: Intrinsic,
    pub overloads: Vec<Type>,
    /// The index of the profile's variant.
    pub variant: usize,
    /// The declaration, and the function up to its attributes.
    header: String,
    body: String,
}

impl Case {
    /// `None` if the signature does not allow `overloads`. `constants` is as in a profile's hint,
    /// or is `exact` and then each argument's value, with `_` for one that is not constant.
    pub fn new(
        intrinsic: Intrinsic,
        overloads: Vec<Type>,
        constants: &str,
        variant: usize,
        uses_memory: bool,
    ) -> Option<Self> {
        let ty = intrinsic.signature().instantiate(&overloads)?;
        let function = FunctionType::of(&ty)?;
        let name = String::from_utf8(intrinsic.mangled_name(&overloads)?).ok()?;
        let mut builder = Builder { uses_memory, inputs: Vec::new(), body: String::new() };
        let is_all_constant = constants.starts_with("all");
        let mut values = constants.split(' ').filter_map(|word| word.parse::<i64>().ok());
        let mut value = 0;
        let mut arguments = Vec::new();
        for (index, ty) in function.parameters.iter().enumerate() {
            let immediates = intrinsic.attributes().immediates();
            let immediate = immediates.iter().find(|immediate| immediate.parameter == index);
            let exact_value =
                constants.strip_prefix("exact ").and_then(|list| list.split(' ').nth(index));
            let operand = match ty.kind() {
                TypeKind::Integer(_)
                    if let Some(word) = exact_value.filter(|word| *word != "_") =>
                {
                    word.into()
                }
                TypeKind::Integer(bits) if immediate.is_some() || is_all_constant => {
                    value = values.next().unwrap_or(value);
                    match immediate.and_then(|immediate| immediate.range.as_ref()) {
                        Some(range) if !range.contains(&value) => range.start.to_string(),
                        _ if *bits == 1 => (value & 1).to_string(),
                        _ => value.to_string(),
                    }
                }
                TypeKind::Metadata => "!{!\"agent\"}".into(),
                TypeKind::Token => "none".into(),
                _ if immediate.is_some() => "zeroinitializer".into(),
                _ => builder.add_input(ty, &format!("%a{index}")),
            };
            // The verifier requires this attribute on Arm's exclusive loads and stores.
            let is_exclusive = ["xr", "ex"].iter().any(|end| intrinsic.name().ends_with(end));
            let attribute = if is_exclusive && ty.is_pointer() { " elementtype(i32)" } else { "" };
            arguments.push(format!("{ty}{attribute} {operand}"));
        }
        let result = &function.result;
        let binding = if *result == Type::VOID { "" } else { "%r = " };
        builder.add_line(format!("{binding}call {ty} @{name}({})", arguments.join(", ")));
        let returned = builder.add_output(result);
        let header = format!(
            "declare {result} @{name}({})\ndefine {returned} @case{}({})",
            function.parameter_list(),
            &name["llvm".len()..],
            builder.inputs.join(", "),
        );
        Some(Self { intrinsic, overloads, variant, header, body: builder.body })
    }

    /// The declaration and the function, which has `attributes`.
    pub fn format(&self, attributes: &str) -> String {
        format!("{} {attributes} {{\n{}}}\n", self.header, self.body)
    }
}

struct Builder {
    uses_memory: bool,
    inputs: Vec<String>,
    body: String,
}

/// The type in memory of a value of type `ty`, with the casts from and to it.
fn find_storage(ty: &Type) -> Option<(Type, &'static str, &'static str)> {
    match ty.lanes() {
        _ if matches!(ty.kind(), TypeKind::X86Amx) => {
            Some((Type::vector(256, false, Type::I32), "bitcast", "bitcast"))
        }
        // Longer vectors of `i1` are PowerPC's accumulators, which are loaded as they are.
        Some((..=128, false)) if *ty.scalar() == Type::I1 => {
            Some((ty.with_scalar(&Type::I8), "trunc", "sext"))
        }
        _ => None,
    }
}

impl Builder {
    fn add_line(&mut self, line: String) {
        writeln!(self.body, "  {line}").expect("writing to a string succeeds");
    }

    /// Defines the value `name`, and returns that name.
    fn add_input(&mut self, ty: &Type, name: &str) -> String {
        if !self.uses_memory || ty.is_pointer() {
            self.inputs.push(format!("{ty} {name}"));
            return name.into();
        }
        self.inputs.push(format!("ptr {name}.p"));
        match find_storage(ty) {
            Some((stored, cast, _)) => {
                self.add_line(format!("{name}.v = load {stored}, ptr {name}.p"));
                self.add_line(format!("{name} = {cast} {stored} {name}.v to {ty}"));
            }
            None => self.add_line(format!("{name} = load {ty}, ptr {name}.p")),
        }
        name.into()
    }

    /// Returns or stores `%r`, and gives the function's result type.
    fn add_output(&mut self, ty: &Type) -> String {
        if *ty != Type::VOID && *ty != Type::TOKEN {
            if !self.uses_memory {
                self.add_line(format!("ret {ty} %r"));
                return ty.to_string();
            }
            self.inputs.push("ptr %out".into());
            match find_storage(ty) {
                Some((stored, _, cast)) => {
                    self.add_line(format!("%v = {cast} {ty} %r to {stored}"));
                    self.add_line(format!("store {stored} %v, ptr %out"));
                }
                None => self.add_line(format!("store {ty} %r, ptr %out")),
            }
        }
        self.add_line("ret void".into());
        "void".into()
    }
}

/// The type that `derivation` makes of `main`. A word that names none is a mangled type.
pub fn derive_type(derivation: &str, main: &Type, name: &str, is_64_bit: bool) -> Option<Type> {
    let (element, bits) = (main.scalar(), main.scalar_bits());
    let make_float = |bits| demangle(format!("f{bits}").as_bytes());
    let resize = |bits: u32| match element.is_float() {
        true => make_float(bits),
        false => (8..=64).contains(&bits).then(|| Type::integer(bits)),
    };
    let make_vector = |multiplier: u32, divisor: u32, element: Type| {
        let (lanes, scalable) = main.lanes()?;
        let lanes = lanes * multiplier / divisor;
        (lanes > 0).then(|| Type::vector(lanes, scalable, element))
    };
    match derivation {
        "same" => Some(main.clone()),
        "xlen" => Some(if is_64_bit { Type::I64 } else { Type::I32 }),
        "element" => Some(element.clone()),
        "integer" => Some(main.with_scalar(&Type::integer(bits?))),
        "float" => Some(main.with_scalar(&make_float(bits?)?)),
        "mask" => make_vector(1, 1, Type::I1),
        "narrow" => Some(main.with_scalar(&resize(bits? / 2)?)),
        "wide" => Some(main.with_scalar(&resize(bits? * 2)?)),
        "split2" => make_vector(2, 1, resize(bits? / 2)?),
        "split4" => make_vector(4, 1, resize(bits? / 4)?),
        "merge2" => make_vector(1, 2, resize(bits? * 2)?),
        "half" => make_vector(1, 2, element.clone()),
        "fixed" => Some(Type::vector(main.lanes()?.0, false, element.clone())),
        // The field count is the digit in a name such as `llvm.riscv.vlseg3`.
        "tuple" => Some(Type::new(TypeKind::Target {
            name: b"riscv.vector.tuple"[..].into(),
            types: [Type::vector(8, true, Type::I8)].into(),
            integers: [name.chars().find_map(|it| it.to_digit(10)).unwrap_or(2)].into(),
        })),
        mangled => demangle(mangled.as_bytes()),
    }
}

/// The distinct lists of one word from each of `choices`, those with the earliest words first.
pub fn list_combinations<'a>(choices: &[Vec<&'a str>], limit: usize) -> Vec<Vec<&'a str>> {
    let products = choices.iter().map(|words| words.iter().enumerate()).multi_cartesian_product();
    let ranked =
        products.k_smallest_by_key(limit, |words| words.iter().map(|it| it.0).sum::<usize>());
    ranked.map(|words| words.into_iter().map(|(_, word)| *word).collect()).collect()
}
