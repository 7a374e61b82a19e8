//! Generated inputs that are each large in one dimension.

const COUNT: usize = 100_000;
const DUMP_PASS_COUNT: usize = 25;

/// Every input declares `@sink` and defines `@f`, and each function has the parameter `%x`.
pub struct ScaleInput {
    pub name: &'static str,
    pub create_text: fn() -> String,
    /// The module for `llvm-as`, if it cannot read the text itself in linear time.
    pub create_reference: Option<fn() -> String>,
}

const fn create_input(name: &'static str, create_text: fn() -> String) -> ScaleInput {
    ScaleInput { name, create_text, create_reference: None }
}

pub static SCALE_INPUTS: [ScaleInput; 9] = [
    create_input("tiny", || create_module("", "")),
    create_input("blocks", create_blocks),
    create_input("functions", || {
        let name = |index| format!("_ZN5space10func{index:06}Ei");
        create_module(&repeat(COUNT, |index| define(&name(index), "", index)), "")
    }),
    create_input("globals", || {
        create_module(&repeat(COUNT, |index| format!("@g{index} = global ptr @sink\n")), "")
    }),
    create_input("callees", || {
        create_module(
            &repeat(COUNT / 2, |index| format!("declare void @d{index}(i32)\n")),
            &repeat(COUNT / 2, |index| format!("  call void @d{index}(i32 %x)\n")),
        )
    }),
    // LLVM 22 takes time quadratic in the length of a line.
    ScaleInput {
        create_reference: Some(|| create_long_lines("\n")),
        ..create_input("long-lines", || create_long_lines(" "))
    },
    create_input("upgrades", || {
        let declare = |index| format!("declare void @d{index}(ptr nocapture, i32)\n\n");
        create_module(&repeat(COUNT / 2, declare), "")
    }),
    create_input("lit-test", create_lit_test),
    ScaleInput {
        create_reference: Some(|| {
            create_module(&repeat(COUNT / 2, |index| define(&format!("f{index}"), "", index)), "")
        }),
        ..create_input("dump", create_dump)
    },
];

fn repeat(count: usize, create_element: impl Fn(usize) -> String) -> String {
    (0..count).map(create_element).collect()
}

/// `lines` start the body.
fn define(name: &str, lines: &str, constant: usize) -> String {
    format!(
        "\ndefine i32 @{name}(i32 %x) {{\n{lines}  %sum = add i32 %x, {constant}\n  \
         call void @sink(i32 %sum)\n  ret i32 %sum\n}}\n"
    )
}

/// `lines` start the body of `@f`.
fn create_module(entities: &str, lines: &str) -> String {
    format!("declare void @sink(i32)\n{entities}{}", define("f", lines, 1))
}

fn create_blocks() -> String {
    let blocks = repeat(COUNT, |index| {
        let [label, sum, condition, next] = [1, 2, 3, 4].map(|offset| 3 * index + offset);
        format!(
            "\n{label}:\n  %{sum} = add i32 %x, {index}\n  call void @sink(i32 %{sum})\n  \
             %{condition} = icmp eq i32 %{sum}, 7\n  br i1 %{condition}, label %exit, label %{next}\n"
        )
    });
    let last = 3 * COUNT + 1;
    create_module("", &format!("  br label %1\n{blocks}\n{last}:\n  br label %exit\n\nexit:\n"))
}

fn create_long_lines(separator: &str) -> String {
    let elements = repeat(COUNT - 1, |_| format!("ptr @sink,{separator}"));
    let instructions = repeat(COUNT / 2, |index| {
        let sum = index + 1;
        format!("%{sum} = add i32 %x, {index}{separator}call void @sink(i32 %{sum}){separator}")
    });
    create_module(&format!("@t = global [{COUNT} x ptr] [{elements}ptr @sink]\n"), &instructions)
}

fn create_lit_test() -> String {
    let functions = repeat(COUNT / 5, |index| {
        let checks = format!(
            "; CHECK-LABEL: @f{index}(\n; CHECK-NEXT:    [[SUM:%.*]] = add i32 [[X:%.*]], {index}\n\
             ; CHECK-NEXT:    call void @sink(i32 [[SUM]])\n; CHECK-NEXT:    ret i32 [[SUM]]\n;\n"
        );
        define(&format!("f{index}"), &checks, index)
    });
    format!("; RUN: opt -S < %s | FileCheck %s\n{}", create_module(&functions, ""))
}

/// Every second pass changes its function.
fn create_dump() -> String {
    repeat(COUNT / 2, |index| {
        let (function, pass) = (index / DUMP_PASS_COUNT, index % DUMP_PASS_COUNT);
        let name = if function == 0 { "f".into() } else { format!("f{function}") };
        format!("; *** IR Dump After Pass{pass} on {name} ***{}", define(&name, "", pass / 2))
    })
}
