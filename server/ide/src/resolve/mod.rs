//! Resolves each name in the text. It uses only syntax, so it needs no lowered body and works in
//! statements that do not parse.

mod fragment;
mod leaves;

use std::fmt;
use std::sync::Arc;

pub use fragment::{Fragment, fragments, spans_in};
pub use leaves::{Leaf, leaves};
use llvet_db::{Module, View};
use llvet_ir::{Definition, Global, LocalId, Name, Span, Symbol};
use llvet_lower::LoweredBody;
use llvet_verify::Analysis;

/// What a name refers to, whether or not anything defines it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    /// A value or a block, in the function whose name is at the span.
    Local(Span, Name),
    Global(Name),
    Type(Name),
    Comdat(Name),
    AttributeGroup(u32),
    Node(u32),
    NamedMetadata(Name),
    Summary(u32),
}

/// One definition or use of a name in the text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Occurrence {
    pub target: Target,
    /// With its sigil, and for a label without its colon.
    pub span: Span,
    pub form: Form,
    pub is_definition: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// `%x`, `@x`, `!0` and so on.
    Sigil,
    /// `x:`.
    Label,
    /// The bare word `comdat`, which names the comdat with the same name as its global.
    BareComdat,
    /// `"x"`, where a summary names a global.
    String,
}

/// A value or a block with the body that it belongs to.
pub struct ResolvedLocal<'a> {
    pub function: &'a Global,
    pub body: Arc<LoweredBody>,
    pub id: LocalId,
}

/// The name that contains or touches `offset`.
pub fn symbol_at(analysis: &Analysis, offset: usize) -> Option<Occurrence> {
    let point = analysis.module().point(offset)?;
    let mut result = None;
    leaves(analysis.module(), point, &mut |leaf| {
        if leaf.span.contains(point) {
            result = leaf.occurrence.or(result.take());
        }
    });
    result
}

/// Visits the names that touch a span, in the order of the text.
pub fn visit_occurrences(module: &Module, within: Span, visit: &mut impl FnMut(Occurrence)) {
    leaves(module, within, &mut |leaf| leaf.occurrence.into_iter().for_each(&mut *visit));
}

impl Target {
    /// For [`View::definition`]; `None` for a local.
    pub fn symbol(&self) -> Option<Symbol<'_>> {
        Some(match self {
            Self::Local(..) => return None,
            Self::Global(name) => Symbol::Global(name),
            Self::Type(name) => Symbol::Type(name),
            Self::Comdat(name) => Symbol::Comdat(name),
            Self::AttributeGroup(number) => Symbol::AttributeGroup(*number),
            Self::Node(number) => Symbol::Node(*number),
            Self::NamedMetadata(name) => Symbol::NamedMetadata(name),
            Self::Summary(number) => Symbol::Summary(*number),
        })
    }

    /// The first definition of a local, which lowers its function; `None` if there is none.
    pub fn local<'a>(&self, view: &View<'a>) -> Option<ResolvedLocal<'a>> {
        let Self::Local(function, name) = self else { return None };
        let function = view.module().entity_at(*function)?.global()?;
        let parameters_alone = || Some(Arc::new(view.lower_body(function.function()?)));
        let body = view.body(function).or_else(parameters_alone)?;
        let index = body.locals.iter().position(|local| local.name == *name)?;
        let id = LocalId(index as u32);
        (body[id].definition != Definition::Undefined).then_some(ResolvedLocal {
            function,
            body,
            id,
        })
    }

    /// Without its sigil.
    pub fn name(&self) -> Name {
        match self {
            Self::Local(_, name)
            | Self::Global(name)
            | Self::Type(name)
            | Self::Comdat(name)
            | Self::NamedMetadata(name) => name.clone(),
            Self::AttributeGroup(number) | Self::Node(number) | Self::Summary(number) => {
                Name::Number(*number)
            }
        }
    }
}

/// Formats the name as it appears at a use.
impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.symbol() {
            Some(symbol) => symbol.fmt(f),
            None => write!(f, "%{}", self.name()),
        }
    }
}
