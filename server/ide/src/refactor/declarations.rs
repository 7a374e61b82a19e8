//! Removes the declarations of functions and variables that have no references.

use bstr::ByteSlice;
use llvet_db::{Item, Module};
use llvet_edit::Editor;
use llvet_ir::{Global, Name};
use llvet_parallel::map_in_parallel;
use llvet_syntax::is_name_byte;
use rustc_hash::FxHashSet;

use super::removal::delete_declaration;
use crate::navigate::{find_summarized_globals, search};
use crate::resolve::Target;
use crate::symbol_strings::SymbolStrings;

/// Without parsing: every `@name` counts as a use, unless its line is a comment.
pub fn may_apply(module: &Module) -> bool {
    let summarized = find_summarized_globals(module);
    let mut candidates = candidates(module);
    candidates.retain(|global| !summarized.contains(&global.name));
    let names: FxHashSet<&[u8]> = candidates.iter().map(|global| global.name.bytes()).collect();
    let used_in = |item: &Item| -> FxHashSet<&[u8]> {
        let is_declared_at = |at: usize| {
            let next = item.entities.partition_point(|it| (it.name_span.start as usize) < at);
            item.entities.get(next).is_some_and(|it| it.name_span.start as usize == at)
        };
        let (text, mut comment_end) = (module.item_text(item.id), 0);
        let delimiters = memchr::memchr2_iter(b'@', b';', text).filter_map(|at| {
            let rest = &text[at + 1..];
            if text[at] == b';' && matches!(text[..at], [] | [.., b'\n']) {
                comment_end = at + rest.find_byte(b'\n').unwrap_or(rest.len());
            }
            (text[at] == b'@' && at > comment_end).then_some((at, rest))
        });
        delimiters
            .filter_map(|(at, rest)| names.get(leading_name(rest)).filter(|_| !is_declared_at(at)))
            .copied()
            .collect()
    };
    !names.is_empty() && {
        let used = map_in_parallel(module.item_ids(), |&id| used_in(module.item(id)));
        used.into_iter().flatten().collect::<FxHashSet<_>>().len() < names.len()
    }
}

fn leading_name(text: &[u8]) -> &[u8] {
    match text.strip_prefix(b"\"") {
        Some(quoted) => &quoted[..quoted.find_byte(b'"').unwrap_or_default()],
        None => &text[..text.iter().take_while(|&&byte| is_name_byte(byte)).count()],
    }
}

pub fn remove_unused(editor: &mut Editor) -> Option<()> {
    let candidates = candidates(editor.module);
    let names: FxHashSet<&Name> = candidates.iter().map(|global| &global.name).collect();
    let uses = search(
        editor.module,
        |text| text.contains(&b'@') || text.contains(&b'^'),
        |it| {
            !it.is_definition && matches!(&it.target, Target::Global(name) if names.contains(name))
        },
    );
    let used: FxHashSet<Name> = uses.iter().map(|occurrence| occurrence.target.name()).collect();
    let mut unused = candidates.iter().filter(|global| !used.contains(&global.name));
    unused.try_for_each(|global| delete_declaration(editor, global.span))
}

/// Excludes numbered globals, as older LLVM versions allow no gap in the numbering.
fn candidates(module: &Module) -> Vec<&Global> {
    let strings = SymbolStrings::new(module);
    let declarations = module.globals().filter(|it| it.is_declaration() && !it.is_broken());
    declarations.filter(|it| !it.name.bytes().is_empty() && !strings.contains(&it.name)).collect()
}
