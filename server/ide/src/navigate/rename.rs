//! Renames a symbol and all its uses.

use std::ops::Range;

use llvet_db::{Module, View};
use llvet_edit::Editor;
use llvet_ir::{GlobalKind, Name, Quoted, Symbol};
use llvet_syntax::is_name_byte;
use llvet_verify::{Analysis, Edit};

use super::references::{references_to, search};
use crate::resolve::{Form, Occurrence, Target, symbol_at};
use crate::symbol_strings::{SymbolStrings, may_be_coff};

/// Why a rename is rejected, for the user.
pub type RejectionReason = String;

/// The range of the name at an offset, without its sigil. `Ok(None)` if no name is there.
pub fn prepare(
    analysis: &Analysis,
    offset: usize,
) -> Result<Option<Range<usize>>, RejectionReason> {
    let Some(occurrence) = symbol_at(analysis, offset) else { return Ok(None) };
    reject_reserved(&occurrence.target)?;
    let range = analysis.module().range(occurrence.span);
    match occurrence.form {
        Form::Sigil => Ok(Some(range.start + 1..range.end)),
        Form::Label | Form::String => Ok(Some(range)),
        Form::BareComdat => Ok(None),
    }
}

/// `typed` may have its sigil, and may be in quotes; they are added where the name needs them.
pub fn rename(
    analysis: &Analysis,
    offset: usize,
    typed: &str,
) -> Result<Vec<Edit>, RejectionReason> {
    let module = analysis.module();
    let old = symbol_at(analysis, offset).ok_or("there is no name here to rename")?.target;
    reject_reserved(&old)?;
    let name = read_name(&old, typed)?;
    if name == old.name() {
        return Ok(Vec::new());
    }
    let new = renamed(&old, name)?;
    reject_reserved(&new)?;
    let mut editor = Editor::new(module);
    if is_defined(&editor.view, &new) {
        return Err(format!("'{new}' is already defined"));
    }
    let mut renames = Vec::from_iter(find_comdat_partner(&editor.view, &old, &new));
    if let Some((partner, renamed)) = renames.first() {
        reject_reserved(partner).and(reject_reserved(renamed))?;
        if is_defined(&editor.view, renamed) {
            return Err(format!(
                "'{partner}' must be renamed too, but '{renamed}' is already defined"
            ));
        }
    }
    renames.push((old.clone(), new.clone()));
    for rename in &renames {
        if let (Target::Global(old), Target::Global(new)) = rename {
            for (span, literal) in SymbolStrings::new(module).rename(old, new)? {
                editor.replace(span, literal);
            }
        }
    }
    let has_partner = renames.len() > 1;
    match old.local(&editor.view) {
        Some(local) => editor.rename_local(&local.body, local.id, new.name()),
        None => renames
            .iter()
            .try_for_each(|(old, new)| rename_occurrences(&mut editor, old, new, has_partner)),
    }
    .and_then(|()| editor.finish())
    .ok_or_else(|| format!("'{old}' cannot be renamed until the errors around it are fixed"))
}

/// A comdat and its key, the member of the same name, are renamed together. COFF requires that.
/// Elsewhere, a renamed key would be discarded in favor of another module's comdat of the old name,
/// while a comdat can be renamed alone.
fn find_comdat_partner(view: &View, old: &Target, new: &Target) -> Option<(Target, Target)> {
    let name = old.name();
    view.definition(Symbol::Comdat(&name))?;
    let key = view.global(&name)?;
    let is_member = key.qualifiers.comdat.as_ref().is_some_and(|comdat| comdat.value == name);
    if !is_member && !matches!(key.kind, GlobalKind::Alias(_)) {
        return None;
    }
    match old {
        Target::Global(_) => Some((Target::Comdat(name), Target::Comdat(new.name()))),
        Target::Comdat(_) if may_be_coff(&view.triple()) => {
            Some((Target::Global(name), Target::Global(new.name())))
        }
        _ => None,
    }
}

/// The name that `typed` gives to a global.
pub fn parse_global_name(typed: &str) -> Result<Name, RejectionReason> {
    read_name(&Target::Global(Name::Number(0)), typed)
}

/// What `old` becomes with the name `typed`.
pub(crate) fn parse_new_target(old: &Target, typed: &str) -> Result<Target, RejectionReason> {
    renamed(old, read_name(old, typed)?)
}

fn read_name(old: &Target, typed: &str) -> Result<Name, RejectionReason> {
    let sigil = old.to_string().remove(0);
    let typed = typed.trim();
    let typed = typed.strip_prefix(sigil).unwrap_or(typed).as_bytes();
    let name = match typed {
        [b'"', .., b'"'] => Name::parse(typed),
        [_, ..] if typed.iter().all(u8::is_ascii_digit) => Name::parse(typed),
        _ => Name::Text(typed.into()),
    };
    match &name {
        Name::Number(u32::MAX) => Err("that number is too large".into()),
        Name::Text(text) if text.is_empty() => Err("the new name is empty".into()),
        Name::Text(text) if text.contains(&0) => Err("a name cannot hold a null byte".into()),
        _ => Ok(name),
    }
}

fn renamed(old: &Target, name: Name) -> Result<Target, RejectionReason> {
    Ok(match (old, name.number()) {
        (Target::Type(_), _) => Target::Type(name),
        (Target::Local(function, _), None) => Target::Local(*function, name),
        (Target::Global(_), None) => Target::Global(name),
        (Target::Local(..) | Target::Global(_), Some(number)) => {
            return Err(format!(
                "numbers follow the order of the text; for a name, write \"{number}\" in quotes"
            ));
        }
        (Target::Comdat(_), _) => Target::Comdat(as_text(name)),
        (Target::NamedMetadata(_), _) => Target::NamedMetadata(as_text(name)),
        (Target::AttributeGroup(_), Some(number)) => Target::AttributeGroup(number),
        (Target::Node(_), Some(number)) => Target::Node(number),
        (Target::Summary(_), Some(number)) => Target::Summary(number),
        (_, None) => return Err(format!("'{old}' can only take another number")),
    })
}

fn as_text(name: Name) -> Name {
    name.number().map_or(name, |number| number.to_string().as_str().into())
}

fn reject_reserved(target: &Target) -> Result<(), RejectionReason> {
    match target {
        Target::Global(name) | Target::NamedMetadata(name) if name.is_reserved() => {
            Err(format!("'{target}' is a name that LLVM reserves"))
        }
        _ => Ok(()),
    }
}

fn is_defined(view: &View, target: &Target) -> bool {
    target.local(view).is_some() || target.symbol().and_then(|it| view.definition(it)).is_some()
}

/// With `has_partner`, a global and its comdat get the same name, so a bare `comdat` stays valid.
fn rename_occurrences(
    editor: &mut Editor,
    old: &Target,
    new: &Target,
    has_partner: bool,
) -> Option<()> {
    let module = editor.module;
    for occurrence in references_to(module, old) {
        if !has_partner || occurrence.form != Form::BareComdat {
            editor.replace(occurrence.span, spelled(new, occurrence.form))?;
        }
    }
    let Target::Global(name) = old else { return Some(()) };
    let freed = name.number().filter(|_| is_defined(&editor.view, old));
    for (occurrence, number) in freed.into_iter().flat_map(|freed| globals_after(module, freed)) {
        editor.replace(occurrence.span, format_args!("@{}", number - 1))?;
    }
    Some(())
}

/// The occurrences of globals with a higher number, which are decremented to close the gap.
fn globals_after(module: &Module, freed: u32) -> impl Iterator<Item = (Occurrence, u32)> {
    let number = move |occurrence: &Occurrence| match (&occurrence.target, occurrence.form) {
        (Target::Global(name), Form::Sigil) => name.number().filter(|&number| number > freed),
        _ => None,
    };
    let has_number = |text: &[u8]| {
        memchr::memchr_iter(b'@', text).any(|at| text.get(at + 1).is_some_and(u8::is_ascii_digit))
    };
    let occurrences = search(module, has_number, |occurrence| number(occurrence).is_some());
    occurrences
        .into_iter()
        .filter_map(move |occurrence| number(&occurrence).map(|number| (occurrence, number)))
}

fn spelled(target: &Target, form: Form) -> String {
    match (target, form) {
        // These names allow escapes, but no quotes.
        (Target::NamedMetadata(name), _) => {
            let characters = name.bytes().iter().enumerate().map(|(index, &byte)| {
                let is_plain = is_name_byte(byte) && (index > 0 || !byte.is_ascii_digit());
                if is_plain { char::from(byte).into() } else { format!("\\{byte:02X}") }
            });
            std::iter::once("!".to_owned()).chain(characters).collect()
        }
        (_, Form::Sigil) => target.to_string(),
        (_, Form::Label) => target.name().to_string(),
        (_, Form::BareComdat) => format!("comdat({target})"),
        (_, Form::String) => Quoted(target.name().bytes()).to_string(),
    }
}
