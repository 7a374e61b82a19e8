//! Spells typed pointers as `ptr`, in types and in the suffixes of intrinsics.

use std::collections::hash_map::Entry;
use std::sync::LazyLock;

use bstr::ByteSlice;
use llvet_db::{Module, View};
use llvet_edit::Editor;
use llvet_intrinsics::{Intrinsic, legacy};
use llvet_ir::{Global, Name, Quoted, Span};
use llvet_parallel::map_in_parallel;
use llvet_syntax::ast::{self, AstNode};
use llvet_syntax::{Node, is_name_byte};
use regex::bytes::Regex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::removal::delete_declaration;
use crate::navigate::search;
use crate::resolve::{Form, Fragment, Target, fragments};

/// A part of a suffix such as `.p0i8` or `.v4p1f32`. The group is its opaque form.
static TYPED_SUFFIX: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u)(\.(?:(?:nx)?v\d+)?p\d+)(?:(?:p\d+)*s_.*?s(\.|$)|[a-z][^.]*)")
        .expect("the pattern is valid")
});

pub fn may_apply(module: &Module) -> bool {
    let has_star = |text: &[u8]| {
        let (mut in_string, mut resume) = (false, 0);
        memchr::memchr3_iter(b'*', b'"', b';', text).any(|at| {
            match text[at] {
                _ if at < resume => {}
                b'"' => in_string = !in_string,
                _ if in_string => {}
                b';' => resume = text[at..].find_byte(b'\n').map_or(text.len(), |end| at + end),
                _ => return !text[..at].ends_with(b"/") && !text[at..].starts_with(b"*/"),
            }
            false
        })
    };
    let view = module.view();
    let mut texts = module.item_ids().iter().map(|&id| module.item_text(id));
    texts.any(|text| memchr::memchr(b'*', text).is_some() && has_star(text))
        || module.globals().any(|global| opaque_name(&view, &global.name).is_some())
}

pub fn make_opaque(editor: &mut Editor) -> Option<()> {
    let module = editor.module;
    let merged = rename_intrinsics(editor)?;
    let replacements = map_in_parallel(module.item_ids(), |&id| {
        let entities = module.item(id).entities.iter().map(|entity| entity.span);
        let mut in_item = Vec::new();
        for span in entities.filter(|it| module.text(*it).contains(&b'*') && !merged.contains(it)) {
            fragments(module, span, &mut |fragment| {
                if fragment.entity.span == span {
                    collect_pointers(module, fragment, fragment.root, &mut in_item);
                }
            });
        }
        in_item
    });
    replacements.into_iter().flatten().try_for_each(|(span, text)| editor.replace_bytes(span, text))
}

fn collect_pointers(
    module: &Module,
    fragment: Fragment,
    node: Node,
    replacements: &mut Vec<(Span, Vec<u8>)>,
) {
    let Some(pointer) = ast::TypedPointerType::cast(node) else {
        return node.children().for_each(|it| collect_pointers(module, fragment, it, replacements));
    };
    let span = fragment.span(node);
    let mut text = match pointer.address_space().map(AstNode::text) {
        None | Some(b"addrspace(0)") => b"ptr".to_vec(),
        Some(space) => [b"ptr ", space].concat(),
    };
    // `[2 x i8]*null` needs no whitespace between it and adjacent tokens, but `ptr` does.
    let item = module.item_text(span.item);
    if item[..span.start as usize].last().is_some_and(|&byte| is_name_byte(byte)) {
        text.insert(0, b' ');
    }
    if item.get(span.end as usize).is_some_and(|&byte| is_name_byte(byte)) {
        text.push(b' ');
    }
    replacements.push((span, text));
}

/// Returns the declarations that were deleted because another has their new name.
fn rename_intrinsics(editor: &mut Editor) -> Option<FxHashSet<Span>> {
    let view = editor.module.view();
    let occurrences = search(
        editor.module,
        |text| text.contains_str("llvm."),
        |it| matches!(&it.target, Target::Global(name) if name.is_reserved()),
    );
    let mut names: FxHashMap<Name, Option<Name>> = FxHashMap::default();
    let mut owners: FxHashMap<Name, &Global> = FxHashMap::default();
    let mut merged = FxHashSet::default();
    for global in editor.module.globals() {
        let Some(new) = opaque_name(&view, &global.name) else { continue };
        let owner = *owners.entry(new.clone()).or_insert(view.global(&new).unwrap_or(global));
        let agrees = owner.is_declaration() && owner.value_type.value == global.value_type.value;
        names.insert(global.name.clone(), agrees.then_some(new));
        if agrees && owner.span != global.span {
            delete_declaration(editor, global.span)?;
            merged.insert(global.span);
        }
    }
    for occurrence in occurrences {
        let new = match names.entry(occurrence.target.name()) {
            Entry::Occupied(existing) => existing.into_mut(),
            Entry::Vacant(undeclared) => {
                let new = opaque_name(&view, undeclared.key());
                undeclared.insert(new)
            }
        };
        let is_deleted = merged.contains(&editor.module.entity_at(occurrence.span)?.span);
        if let Some(new) = new.as_ref().filter(|_| !is_deleted) {
            match occurrence.form {
                Form::String => editor.replace(occurrence.span, Quoted(new.bytes()))?,
                _ => editor.replace(occurrence.span, format_args!("@{new}"))?,
            }
        }
    }
    Some(merged)
}

/// The new name of an intrinsic with a pointee in its suffix. A vendor's own name is a mere
/// symbol to LLVM, and stays.
fn opaque_name(view: &View, name: &Name) -> Option<Name> {
    if !name.is_reserved() || !TYPED_SUFFIX.is_match(name.bytes()) {
        return None;
    }
    let ty = view.global(name).map(|global| &global.value_type.value);
    let intrinsic = Intrinsic::lookup(name.bytes(), view);
    let is_legacy =
        ty.is_some_and(|ty| legacy::upgrade(name.bytes(), ty, view.version()).is_some());
    let by_type = || intrinsic?.mangled_name(&intrinsic?.signature().matches(ty?)?);
    let new = match by_type().filter(|_| !is_legacy) {
        Some(mangled) => mangled,
        None if is_legacy || intrinsic.is_some() => {
            let own = intrinsic.map_or(0, |intrinsic| intrinsic.name().len());
            let (own, suffix) = name.bytes().split_at(own);
            [own, &without_pointees(suffix)].concat()
        }
        None => return None,
    };
    (new != name.bytes()).then(|| Name::Text(new.into()))
}

fn without_pointees(suffix: &[u8]) -> Vec<u8> {
    let mut suffix = suffix.to_vec();
    // One at a time, since the dot that ends a struct's name also starts the next part.
    while TYPED_SUFFIX.is_match(&suffix) {
        suffix = TYPED_SUFFIX.replace(&suffix, &b"${1}${2}"[..]).into_owned();
    }
    suffix
}
