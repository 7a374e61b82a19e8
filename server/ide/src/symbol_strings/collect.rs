//! Finds the strings in which LLVM looks up the names of globals.

use bstr::ByteSlice;
use llvet_db::{Module, View};
use llvet_ir::{Entity, MetadataOperand, Span};
use llvet_parallel::map_in_parallel;
use llvet_syntax::{Kind, tokens};

/// How a string names globals.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    /// The whole string is a name.
    Name,
    /// The comma-separated field at this index is a name.
    Field(usize),
    /// `_ZGV<shape>_<scalar>(<vector>)`, separated by commas.
    VectorVariants,
    /// A name that cannot change, for this reason.
    FixedName(&'static str),
    Assembly,
    LinkerOption,
}

const INSTRUMENTATION: Syntax =
    Syntax::FixedName("LLVM accepts only certain names in 'instrument-function-*' attributes");

/// The string attributes whose value names a global.
const ATTRIBUTES: [(&str, Syntax); 10] = [
    ("alloc-variant-zeroed", Syntax::Name),
    ("instrument-function-entry", INSTRUMENTATION),
    ("instrument-function-entry-inlined", INSTRUMENTATION),
    ("instrument-function-exit", INSTRUMENTATION),
    ("instrument-function-exit-inlined", INSTRUMENTATION),
    ("modular-format", Syntax::Field(3)),
    ("probe-stack", Syntax::Name),
    ("runtime-handle", Syntax::Name),
    ("trap-func-name", Syntax::Name),
    ("vector-function-abi-variant", Syntax::VectorVariants),
];

/// Named metadata, with how many leading strings of each of its nodes name a global.
const NAMED_METADATA: [(&str, usize, Syntax); 5] = [
    ("aliases", 2, Syntax::Name),
    ("cfi.functions", 1, Syntax::Name),
    ("llvm.linker.options", usize::MAX, Syntax::LinkerOption),
    (
        "llvm.pseudo_probe_desc",
        1,
        Syntax::FixedName("its pseudo probes identify it by a hash of its name"),
    ),
    ("symvers", 1, Syntax::Name),
];

/// An entity with none of these substrings is not lexed.
const MARKERS: [&str; 5] = ["asm", "\"=", "\" =", "llvm.reloc.none", "singleImplName"];

/// Each span is that of a string literal with its quotes.
pub fn collect_strings(module: &Module) -> Vec<(Span, Syntax)> {
    let has_marker = |text: &[u8]| MARKERS.iter().any(|marker| text.contains_str(marker));
    let in_items = map_in_parallel(module.item_ids(), |&id| {
        let (item, text) = (module.item(id), module.item_text(id));
        let entities = if has_marker(text) { &item.entities[..] } else { &[] };
        let marked = entities.iter().filter(|entity| has_marker(module.text(entity.span)));
        marked.flat_map(|entity| scan_entity(text, entity)).collect::<Vec<_>>()
    });
    in_items.into_iter().flatten().chain(collect_metadata_strings(&module.view())).collect()
}

/// Reads tokens only, so that it works in statements that do not parse.
fn scan_entity(text: &[u8], entity: &Entity) -> Vec<(Span, Syntax)> {
    let mut strings = Vec::new();
    let mut previous: [&[u8]; 4] = [b""; 4];
    let is_module_assembly = text[entity.span.in_item()].starts_with(b"module");
    let code =
        tokens(text, entity.span.start..entity.span.end).filter(|it| it.kind != Kind::Comment);
    for token in code {
        let syntax = match previous {
            _ if token.kind != Kind::String => None,
            [.., key] if is_module_assembly => (!key.ends_with(b":")).then_some(Syntax::Assembly),
            [.., b"asm" | b"sideeffect" | b"alignstack" | b"inteldialect" | b"unwind"] => {
                Some(Syntax::Assembly)
            }
            [.., [b'"', key @ .., b'"'], b"="] => {
                ATTRIBUTES.iter().find(|(name, _)| name.as_bytes() == key).map(|it| it.1)
            }
            [b"@llvm.reloc.none", b"(", b"metadata", b"!"] | [.., b"singleImplName:"] => {
                Some(Syntax::Name)
            }
            _ => None,
        };
        previous = [previous[1], previous[2], previous[3], token.text(text)];
        strings.extend(syntax.map(|syntax| (Span::new(entity.span.item, token.range), syntax)));
    }
    strings
}

fn collect_metadata_strings(view: &View) -> Vec<(Span, Syntax)> {
    let list_strings = |name: &str| {
        let nodes = view.named_metadata(name).into_iter().filter_map(|it| view.resolve(it));
        nodes.map(|node| node.operands.iter().filter(|it| it.metadata_string().is_some()))
    };
    // Without the `!`.
    let get_span = |string: &MetadataOperand| Span { start: string.span.start + 1, ..string.span };
    let mut strings = Vec::new();
    for (name, count, syntax) in NAMED_METADATA {
        let operands = list_strings(name).flat_map(|operands| operands.take(count));
        strings.extend(operands.map(|operand| (get_span(operand), syntax)));
    }
    for flag in list_strings("llvm.module.flags") {
        if let [key, value] = Vec::from_iter(flag)[..]
            && key.string().is_some_and(|key| key == "stack-protector-guard-symbol")
        {
            strings.push((get_span(value), Syntax::Name));
        }
    }
    strings
}
