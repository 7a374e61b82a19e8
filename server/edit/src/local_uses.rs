//! Finds every occurrence of a function's locals, including names that are defined twice.

use std::cell::LazyCell;

use bstr::ByteSlice;
use llvet_ir::{BlockId, Body, Definition, Function, LocalId, Name, Opcode, Span, Type};
use llvet_syntax::Kind;
use rustc_hash::FxHashMap;

use crate::Editor;

pub(crate) struct LocalUses {
    /// The defined locals, in source order.
    pub order: Vec<LocalId>,
    /// By the index of the local.
    pub locals: Vec<Defined>,
    /// Some value or block is used by a number that is implicit at its definition.
    pub relies_on_counting: bool,
}

pub(crate) struct Defined {
    pub name: Name,
    pub span: Span,
    pub position: (u32, bool),
    pub definition: Definition,
    /// Where a name can be inserted for an unnamed parameter.
    pub parameter_end: Option<Span>,
    pub uses: Vec<Span>,
}

impl Defined {
    pub fn is_block(&self) -> bool {
        matches!(self.definition, Definition::Block(_))
    }

    /// Whether its number is implicit and follows from the preceding definitions in the body.
    fn is_counted(&self) -> bool {
        self.span.is_empty()
            && !matches!(self.definition, Definition::Parameter(_) | Definition::Block(BlockId(0)))
    }
}

/// A use, with its type annotation.
type Use = (Span, Type);

/// What distinguishes duplicate definitions of one name.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Sort {
    Any,
    /// Not a block.
    Value,
    Of(Type),
}

impl Sort {
    /// The narrowest first.
    fn of(ty: &Type) -> impl Iterator<Item = Self> {
        let narrow = [Some(Self::Of(ty.clone())), (ty != Type::LABEL).then_some(Self::Value)];
        narrow.into_iter().flatten().filter(move |_| !ty.is_unknown()).chain([Self::Any])
    }
}

impl Editor<'_> {
    pub(crate) fn local_uses(&self, body: &Body, name: &Name, function: &Function) -> LocalUses {
        let defined = body.locals.iter().enumerate().map(|(index, local)| Defined {
            name: local.name.clone(),
            span: local.span,
            position: local.position(),
            definition: local.definition,
            parameter_end: function.parameters.get(index).map(|parameter| parameter.span.after()),
            uses: Vec::new(),
        });
        let mut locals = Vec::from_iter(defined);
        let ids = (0..locals.len() as u32).map(LocalId);
        let mut order =
            Vec::from_iter(ids.filter(|&id| body[id].definition != Definition::Undefined));
        order.sort_by_key(|&id| body[id].position());

        let namesakes = LazyCell::new(|| {
            let mut namesakes: FxHashMap<_, Vec<LocalId>> = FxHashMap::default();
            for &id in &order {
                let ty = match body[id].definition {
                    _ if !body[id].is_ambiguous => Type::UNKNOWN,
                    Definition::Instruction(instruction) => body[instruction].ty.clone(),
                    Definition::Parameter(index) => {
                        function.parameters[index as usize].ty.value.clone()
                    }
                    Definition::Block(_) | Definition::Undefined => Type::LABEL,
                };
                Sort::of(&ty)
                    .for_each(|sort| namesakes.entry((&body[id].name, sort)).or_default().push(id));
            }
            namesakes
        });
        let mut unresolved = Vec::new();
        body.walk_operands(&mut |operand| {
            let Some(local) = operand.local() else { return };
            // Without naming errors, lowering has resolved each operand to its only definition.
            if !body.naming_errors.is_empty() {
                unresolved.push((operand.span, operand.ty.clone()));
            } else if body[local].definition != Definition::Undefined {
                locals[local.index()].uses.push(operand.span);
            }
        });
        unresolved.extend(self.list_uses_outside_operands(body, name));
        for (span, ty) in unresolved {
            let name = Name::parse(&self.module.text(span)[1..]);
            let candidates = Sort::of(&ty).find_map(|sort| namesakes.get(&(&name, sort)));
            if let Some(local) =
                candidates.map(|all| resolve_ambiguous_use(body, &locals, all, span))
            {
                locals[local.index()].uses.push(span);
            }
        }
        let relies_on_counting = locals.iter().any(|it| it.is_counted() && !it.uses.is_empty());
        LocalUses { order, locals, relies_on_counting }
    }

    fn list_uses_outside_operands(&self, body: &Body, function: &Name) -> Vec<Use> {
        let mut uses = Vec::new();
        for broken in body.instructions.iter().filter(|it| it.opcode == Opcode::Invalid) {
            let names = self.tokens(broken.span).filter(|(kind, _)| *kind == Kind::LocalName);
            let names = names.filter(|(_, span)| Some(*span) != broken.result_span());
            uses.extend(names.map(|(_, span)| (span, Type::UNKNOWN)));
        }
        let labels = body.blocks.iter().filter_map(|block| block.label);
        let listed = labels.flat_map(|label| self.listed_predecessors(label));
        let blocks = self.blocks_named_elsewhere(function).into_iter().chain(listed);
        uses.extend(blocks.map(|span| (span, Type::LABEL)));
        uses
    }

    /// The names in the `; preds = %a, %b` that LLVM prints after a label.
    fn listed_predecessors(&self, label: Span) -> impl Iterator<Item = Span> {
        let rest = &self.module.item_text(label.item)[label.end as usize..];
        let list = rest.trim_ascii_start().strip_prefix(b"; preds =");
        let span = list.map(|list| {
            let start = label.end + (rest.len() - list.len()) as u32;
            Span::new(label.item, start..start + list.lines().next().map_or(0, <[u8]>::len) as u32)
        });
        let tokens = span.into_iter().flat_map(|span| self.tokens(span));
        tokens.filter(|(kind, _)| *kind == Kind::LocalName).map(|(_, span)| span)
    }

    /// The block names in each `blockaddress` and `uselistorder_bb` of a function.
    fn blocks_named_elsewhere(&self, function: &Name) -> Vec<Span> {
        let spans = self.indexes.block_references.get_or_init(|| {
            let mut spans: FxHashMap<Name, Vec<Span>> = FxHashMap::default();
            let keywords = ["blockaddress", "uselistorder_bb"];
            for &item in self.module.item_ids() {
                let text = self.module.item_text(item);
                if !keywords.iter().any(|word| text.contains_str(word)) {
                    continue;
                }
                let mut rest = self.tokens(Span::new(item, 0..text.len() as u32));
                while rest.any(|(kind, span)| {
                    kind == Kind::Keyword
                        && keywords.iter().any(|word| self.view.text(span) == word)
                }) {
                    let mut names = rest
                        .by_ref()
                        .filter(|(kind, _)| !matches!(kind, Kind::Punctuation | Kind::Comment));
                    if let (Some((Kind::GlobalName, owner)), Some((Kind::LocalName, block))) =
                        (names.next(), names.next())
                    {
                        spans
                            .entry(Name::parse(&self.module.text(owner)[1..]))
                            .or_default()
                            .push(block);
                    }
                }
            }
            spans
        });
        spans.get(function).cloned().unwrap_or_default()
    }
}

/// Of several definitions, a use most likely refers to the last one before its statement, or else
/// to the next one with an explicit name.
fn resolve_ambiguous_use(
    body: &Body,
    locals: &[Defined],
    candidates: &[LocalId],
    used: Span,
) -> LocalId {
    let statement = body.instruction_at(used.start).map(|id| body[id].span);
    let start = statement.filter(|statement| statement.contains(used)).unwrap_or(used).start;
    let (earlier, later) =
        candidates.split_at(candidates.partition_point(|&id| body[id].span.start < start));
    let is_implicit_block =
        |id: &LocalId| locals[id.index()].is_block() && locals[id.index()].is_counted();
    let find_next_named = || later.iter().take(2).find(|&&id| !body[id].span.is_empty());
    let last = earlier.last();
    *last
        .filter(|id| !is_implicit_block(id))
        .or_else(find_next_named)
        .or(last)
        .unwrap_or(&candidates[0])
}
