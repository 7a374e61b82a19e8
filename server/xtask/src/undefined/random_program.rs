//! Generates a function that computes with constants, in two forms with the same values.
//!
//! LLVM's constant folder ignores flags such as `nsw`, and may replace a poison operand of a `phi`.
//! So the reference form computes each flag's condition, and has a `select` for each `phi`.

use std::fmt::Write;

use fastrand::Rng;
use itertools::Itertools;

const WIDTHS: [u32; 7] = [1, 7, 8, 16, 32, 64, 128];

/// An integer type or, with several lanes, a vector of one.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Shape {
    width: u32,
    lane_count: u32,
}

impl Shape {
    fn with_width(self, width: u32) -> Self {
        Self { width, ..self }
    }

    fn scalar(self) -> Self {
        Self { lane_count: 1, ..self }
    }
}

impl std::fmt::Display for Shape {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match *self {
            Self { width, lane_count: 1 } => write!(f, "i{width}"),
            Self { width, lane_count } => write!(f, "<{lane_count} x i{width}>"),
        }
    }
}

/// Each scalar result is passed to `@observe(i32 INDEX, …)`.
pub struct Program {
    random: Rng,
    pub text: String,
    pub reference: String,
    /// The values that later instructions may use.
    values: Vec<(String, Shape)>,
    name_count: u32,
    observed_count: u32,
}

impl Program {
    pub fn generate(seed: u64, function_count: u32, step_count: u32) -> Self {
        let endianness = if seed.is_multiple_of(2) { 'e' } else { 'E' };
        let text =
            format!("target datalayout = \"{endianness}\"\ndeclare void @observe(i32, ...)\n");
        let (random, reference) = (Rng::with_seed(seed), text.clone());
        let mut program =
            Self { random, text, reference, values: Vec::new(), name_count: 0, observed_count: 0 };
        for index in 0..function_count {
            program.values.clear();
            program.append(&format!("define void @f{index}() {{"));
            (0..step_count).for_each(|_| program.add_step());
            program.append("ret void\n}");
        }
        program
    }

    fn append(&mut self, line: &str) {
        for text in [&mut self.text, &mut self.reference] {
            _ = writeln!(text, "{line}");
        }
    }

    fn create_name(&mut self) -> String {
        self.name_count += 1;
        format!("%v{}", self.name_count)
    }

    fn define(&mut self, operation: &str) -> String {
        let name = self.create_name();
        self.append(&format!("{name} = {operation}"));
        name
    }

    fn define_in_reference(&mut self, operation: &str) -> String {
        let name = self.create_name();
        _ = writeln!(self.reference, "{name} = {operation}");
        name
    }

    /// Defines one name by `operation` in the text and by `reference` in the reference.
    fn define_separately(&mut self, operation: &str, reference: &str) -> String {
        let name = self.define_in_reference(reference);
        _ = writeln!(self.text, "{name} = {operation}");
        name
    }

    fn choose<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.random.usize(..options.len())]
    }

    fn create_literal(&mut self, shape: Shape, is_divisor: bool) -> String {
        let Shape { width, lane_count } = shape;
        if lane_count > 1 {
            let mut lanes = (0..lane_count)
                .map(|_| format!("i{width} {}", self.create_literal(shape.scalar(), is_divisor)));
            return format!("<{}>", lanes.join(", "));
        }
        let (maximum, random) = (i128::MAX >> (128 - width), self.random.i128(..) >> (128 - width));
        let small = self.random.i128(0..=i128::from(width) + 1).min(maximum);
        match self.choose(&[0, -1, maximum, !maximum, random, random, small, small, small]) {
            0 | -1 if is_divisor => "3".into(),
            _ if !is_divisor && self.random.u32(..40) == 0 => "poison".into(),
            value => value.to_string(),
        }
    }

    fn create_operand(&mut self, shape: Shape) -> String {
        let names = Vec::from_iter(self.values.iter().filter(|it| it.1 == shape).map(|it| &it.0));
        match self.random.choice(names).filter(|_| self.random.bool()) {
            Some(name) => name.clone(),
            None => self.create_literal(shape, false),
        }
    }

    fn add_step(&mut self) {
        let shape = Shape { width: self.choose(&WIDTHS), lane_count: self.choose(&[1, 1, 2, 4]) };
        let (left, right) = (self.create_operand(shape), self.create_operand(shape));
        let is_vector = shape.lane_count > 1;
        let (name, shape) = match self.random.u32(..10) {
            0 => self.add_comparison(shape, &left, &right),
            1 => self.add_cast(shape, &left),
            2 => self.add_choice(shape, &left, &right),
            3 if is_vector => self.add_lane_operation(shape, &left, &right),
            4 if shape.width.is_multiple_of(8) => self.add_memory_access(shape, &left, &right),
            5 if !is_vector => return self.add_float_operation(shape, &left, &right),
            6 if !is_vector => self.add_intrinsic(shape, &left, &right),
            _ => self.add_binary(shape, &left, right),
        };
        self.observe(&name, shape);
        self.values.push((name, shape));
    }

    fn observe(&mut self, name: &str, shape: Shape) {
        for lane in 0..shape.lane_count {
            let value = match shape.lane_count {
                1 => name.to_owned(),
                _ => self.define(&format!("extractelement {shape} {name}, i32 {lane}")),
            };
            let index = self.observed_count;
            self.append(&format!(
                "call void (i32, ...) @observe(i32 {index}, {} {value})",
                shape.scalar()
            ));
            self.observed_count += 1;
        }
    }

    /// Defines `opcode flag operands`. In the reference it is poison where the values that
    /// `get_comparands` returns, with their type, differ.
    fn define_with_flag(
        &mut self,
        [opcode, flag, operands]: [&str; 3],
        shape: Shape,
        get_comparands: impl FnOnce(&mut Self, &str) -> (Shape, String, String),
    ) -> (String, Shape) {
        if flag.is_empty() {
            return (self.define(&format!("{opcode} {operands}")), shape);
        }
        let result = self.define_in_reference(&format!("{opcode} {operands}"));
        let (ty, left, right) = get_comparands(self, &result);
        let is_violated = self.define_in_reference(&format!("icmp ne {ty} {left}, {right}"));
        let reference = format!(
            "select {} {is_violated}, {shape} poison, {shape} {result}",
            shape.with_width(1)
        );
        (self.define_separately(&format!("{opcode} {flag} {operands}"), &reference), shape)
    }

    fn add_binary(&mut self, shape: Shape, left: &str, mut right: String) -> (String, Shape) {
        let opcodes = [
            "add", "sub", "mul", "shl", "lshr", "ashr", "and", "or", "xor", "udiv", "sdiv", "urem",
            "srem",
        ];
        let opcode = self.choose(&opcodes[..if shape.width == 1 { 9 } else { 13 }]);
        if opcodes[9..].contains(&opcode) {
            right = self.create_literal(shape, true);
        }
        let flag = self.choose::<&str>(match opcode {
            "add" | "sub" | "mul" | "shl" => &["", "nuw", "nsw"],
            "lshr" | "ashr" | "udiv" | "sdiv" => &["", "exact"],
            "or" => &["", "disjoint"],
            _ => &[""],
        });
        self.define_with_flag(
            [opcode, flag, &format!("{shape} {left}, {right}")],
            shape,
            |this, result| {
                let mut define = |operation: String| this.define_in_reference(&operation);
                match (flag, opcode) {
                    ("disjoint", _) => (
                        shape,
                        define(format!("and {shape} {left}, {right}")),
                        "zeroinitializer".into(),
                    ),
                    ("exact", "lshr" | "ashr") => {
                        (shape, define(format!("shl {shape} {result}, {right}")), left.into())
                    }
                    ("exact", _) => {
                        (shape, define(format!("mul {shape} {result}, {right}")), left.into())
                    }
                    _ => {
                        let (cast, wide) =
                            (if flag == "nsw" { "sext" } else { "zext" }, shape.with_width(512));
                        let [left, right, result] = [left, &right, result]
                            .map(|it| define(format!("{cast} {shape} {it} to {wide}")));
                        (wide, define(format!("{opcode} {wide} {left}, {right}")), result)
                    }
                }
            },
        )
    }

    fn add_comparison(&mut self, shape: Shape, left: &str, right: &str) -> (String, Shape) {
        // LLVM folds `ult` and `uge` of a zero vector without regard to poison lanes.
        let predicates = ["eq", "ne", "ule", "ugt", "slt", "sle", "sgt", "sge", "ult", "uge"];
        let predicate = self.choose(&predicates[..if shape.lane_count > 1 { 8 } else { 10 }]);
        let words = [
            "icmp",
            self.choose(&["", "", "samesign"]),
            &format!("{predicate} {shape} {left}, {right}"),
        ];
        self.define_with_flag(words, shape.with_width(1), |this, _| {
            let [left, right] = [left, right].map(|it| {
                this.define_in_reference(&format!("icmp slt {shape} {it}, zeroinitializer"))
            });
            (shape.with_width(1), left, right)
        })
    }

    fn add_cast(&mut self, shape: Shape, operand: &str) -> (String, Shape) {
        let mut result = shape.with_width(self.choose(&WIDTHS));
        let (opcode, flag) = match result.width.cmp(&shape.width) {
            std::cmp::Ordering::Less => ("trunc", self.choose(&["", "nuw", "nsw"])),
            std::cmp::Ordering::Greater => {
                self.choose(&[("zext", ""), ("zext", "nneg"), ("sext", "")])
            }
            std::cmp::Ordering::Equal => {
                if shape.lane_count == 1 && shape.width >= 16 {
                    result = Shape { width: shape.width / 2, lane_count: 2 };
                }
                ("bitcast", "")
            }
        };
        self.define_with_flag(
            [opcode, flag, &format!("{shape} {operand} to {result}")],
            result,
            |this, value| match flag {
                "nneg" => (
                    result,
                    this.define_in_reference(&format!("sext {shape} {operand} to {result}")),
                    value.into(),
                ),
                _ => {
                    let cast = if flag == "nsw" { "sext" } else { "zext" };
                    (
                        shape,
                        this.define_in_reference(&format!("{cast} {result} {value} to {shape}")),
                        operand.into(),
                    )
                }
            },
        )
    }

    /// Adds a `select`, or a branch with a `phi`.
    fn add_choice(&mut self, shape: Shape, left: &str, right: &str) -> (String, Shape) {
        if self.random.bool() {
            let (ty, condition) = (shape.with_width(1), self.create_operand(shape.with_width(1)));
            return (
                self.define(&format!("select {ty} {condition}, {shape} {left}, {shape} {right}")),
                shape,
            );
        }
        let (first, second) = (self.random.u8(..), self.random.u8(..));
        let condition = self.define(&format!("icmp ult i8 {first}, {second}"));
        let label = &condition[1..];
        _ = writeln!(
            self.text,
            "br i1 {condition}, label %{label}.a, label %{label}.b\n{label}.a:\nbr label %{label}.c\n\
             {label}.b:\nbr label %{label}.c\n{label}.c:"
        );
        let phi = format!("phi {shape} [{left}, %{label}.a], [{right}, %{label}.b]");
        (
            self.define_separately(
                &phi,
                &format!("select i1 {condition}, {shape} {left}, {shape} {right}"),
            ),
            shape,
        )
    }

    fn add_lane_operation(&mut self, shape: Shape, left: &str, right: &str) -> (String, Shape) {
        let (scalar, lane) = (shape.scalar(), self.random.u32(..=shape.lane_count));
        match self.random.u32(..3) {
            0 => (self.define(&format!("extractelement {shape} {left}, i8 {lane}")), scalar),
            1 => {
                // LLVM folds an insertion of 0 into a zero vector before it tests the index.
                let element =
                    if lane < shape.lane_count { self.create_operand(scalar) } else { "-1".into() };
                (
                    self.define(&format!(
                        "insertelement {shape} {left}, {scalar} {element}, i8 {lane}"
                    )),
                    shape,
                )
            }
            _ => {
                let mask = (0..2)
                    .map(|_| format!("i32 {}", self.random.u32(..2 * shape.lane_count)))
                    .join(", ");
                let operation =
                    format!("shufflevector {shape} {left}, {shape} {right}, <2 x i32> <{mask}>");
                (self.define(&operation), Shape { lane_count: 2, ..shape })
            }
        }
    }

    /// Stores two values to one field, and loads a lane or some bytes of it.
    fn add_memory_access(&mut self, shape: Shape, left: &str, right: &str) -> (String, Shape) {
        let object = self.define(&format!("alloca {{ i8, {shape} }}"));
        let field =
            self.define(&format!("getelementptr {{ i8, {shape} }}, ptr {object}, i32 0, i32 1"));
        self.append(&format!("store {shape} {left}, ptr {field}\nstore {shape} {right}, ptr {field}\nstore i8 1, ptr {object}"));
        let width = if shape.lane_count > 1 {
            shape.width
        } else {
            self.choose(&[8, 16, 32]).min(shape.width)
        };
        let index = self.random.u32(..shape.width * shape.lane_count / width);
        let pointer =
            self.define(&format!("getelementptr i8, ptr {field}, i32 {}", index * width / 8));
        (
            self.define(&format!("load i{width}, ptr {pointer}, align 1")),
            Shape { width, lane_count: 1 },
        )
    }

    fn add_intrinsic(&mut self, shape: Shape, left: &str, right: &str) -> (String, Shape) {
        let name = self.choose(&["abs", "ctlz", "cttz", "smax", "smin", "umax", "umin"]);
        let second = match name {
            "abs" | "ctlz" | "cttz" => format!("i1 {}", self.random.bool()),
            _ => format!("{shape} {right}"),
        };
        (
            self.define(&format!("call {shape} @llvm.{name}.{shape}({shape} {left}, {second})")),
            shape,
        )
    }

    /// The results are not reused, because llvet leaves a NaN unknown and LLVM does not.
    fn add_float_operation(&mut self, shape: Shape, left: &str, right: &str) {
        let (ty, width) = self.choose(&[("float", 32), ("double", 64)]);
        let [left, right] = [left, right].map(|operand| {
            let cast = self.choose(&["sitofp", "uitofp"]);
            self.define(&format!("{cast} {shape} {operand} to {ty}"))
        });
        let opcode = self.choose(&["fadd", "fsub", "fmul", "fdiv", "frem"]);
        let result = self.define(&format!("{opcode} {ty} {left}, {right}"));
        let (cast, predicate) =
            (self.choose(&["fptosi", "fptoui"]), self.choose(&["olt", "oeq", "uge", "une"]));
        for (operation, width) in [
            (format!("bitcast {ty} {result} to i{width}"), width),
            (format!("{cast} {ty} {result} to {shape}"), shape.width),
            (format!("fcmp {predicate} {ty} {result}, {left}"), 1),
        ] {
            let name = self.define(&operation);
            self.observe(&name, shape.with_width(width));
        }
    }
}
