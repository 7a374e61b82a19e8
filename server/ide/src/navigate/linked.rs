//! Navigation among modules that are linked together.

use std::ops::Range;

use llvet_db::Module;
use llvet_ir::{Global, Linkage, Name};
use llvet_lint::link::find_linkable;
use llvet_verify::Analysis;

use crate::resolve::{Target, symbol_at};

/// The global that is named at `offset`, if the linker matches it with those of other modules.
pub fn find_linkable_at(analysis: &Analysis, offset: usize) -> Option<&Global> {
    let Target::Global(name) = symbol_at(analysis, offset)?.target else { return None };
    find_linkable(analysis.module(), &name).filter(|_| !name.is_reserved())
}

/// The global whose name starts at `offset`, if it must be defined in another module.
pub fn find_linkable_declaration(module: &Module, offset: usize) -> Option<&Global> {
    let global = module.entity_at(module.point(offset)?)?.global()?;
    let is_at_name = module.range(global.name_span).start == offset;
    find_linkable(module, &global.name)
        .filter(|it| is_at_name && it.is_defined_elsewhere() && !it.name.is_reserved())
}

/// The range of the name in the declaration or definition that `name` links to in `module`.
pub fn find_counterpart(module: &Module, name: &Name) -> Option<Range<usize>> {
    Some(module.range(find_linkable(module, name)?.name_span))
}

/// Like [`find_counterpart`], but only for a definition. The number is 0 for a strong one, which the
/// linker prefers, and else 1.
pub fn find_definition(module: &Module, name: &Name) -> Option<(u8, Range<usize>)> {
    let global = find_linkable(module, name).filter(|it| !it.is_defined_elsewhere())?;
    Some((u8::from(global.linkage() != Linkage::External), module.range(global.name_span)))
}
