//! Reaches every span and operand of a statement, to change them. Each type lists all its fields,
//! so that a new one cannot be forgotten.

use smallvec::SmallVec;
use thin_vec::ThinVec;

use llvet_ir::*;

use crate::LoweringError;

pub(super) trait Visitor {
    fn span(&mut self, _: &mut Span) {}

    /// Called in the order of the text. Each hook runs before those of the node's spans and children.
    fn operand(&mut self, _: &mut Operand) {}

    fn instruction(&mut self, _: &mut Instruction) {}

    fn metadata(&mut self, _: &mut MetadataOperand) {}
}

pub(super) trait Visit {
    fn visit(&mut self, visitor: &mut impl Visitor);
}

macro_rules! structs {
    ($($name:ident $(: $hook:ident)? { $($visited:ident),*; $($skipped:ident),* })*) => {$(
        impl Visit for $name {
            #[inline]
            fn visit(&mut self, visitor: &mut impl Visitor) {
                $(visitor.$hook(self);)?
                let Self { $($visited,)* $($skipped: _,)* } = self;
                $($visited.visit(visitor);)*
            }
        }
    )*};
}

structs! {
    Instruction: instruction {
        span, flags, operands, attachments, call, details;
        opcode, block, result, ty, relative_opcode_span, result_length, explicit_type, alignment
    }
    Details {
        operation, orderings, sync_scope, address_space, indices, in_range, in_range_index;
        filters, unwinds_to_caller
    }
    CallDetails {
        convention, attributes, arguments_span, ellipsis, bundles; signature, argument_count
    }
    Bundle { tag, span; operands }
    AttributeLists { all; ends }
    Attribute { span, arguments; kind, form }
    Attachment { name_span, node; kind }
    MetadataNode { span, operands; kind, is_distinct, is_broken }
    MetadataOperand: metadata { value, span; field, name_distance, name_length }
    BlockAddress { function, block; }
    InlineAssembly {
        template, constraints; has_side_effects, aligns_stack, is_intel_dialect, can_unwind
    }
    DebugRecord { name_span, span, operands; kind, block, before }
    UseListOrder { value, block, indices, span; }
    LoweringError { span; kind, message }
}

impl Visit for Span {
    #[inline]
    fn visit(&mut self, visitor: &mut impl Visitor) {
        visitor.span(self);
    }
}

impl<T> Visit for Spanned<T> {
    #[inline]
    fn visit(&mut self, visitor: &mut impl Visitor) {
        visitor.span(&mut self.span);
    }
}

impl Visit for Operand {
    #[inline]
    fn visit(&mut self, visitor: &mut impl Visitor) {
        visitor.operand(self);
        let Self { type_span, span, value, ty: _ } = self;
        type_span.visit(visitor);
        span.visit(visitor);
        if !matches!(value, Value::Local(_) | Value::Integer(_) | Value::Global(_)) {
            value.visit(visitor);
        }
    }
}

impl Visit for Value {
    #[inline(never)]
    fn visit(&mut self, visitor: &mut impl Visitor) {
        use Value::*;
        match self {
            Unknown | Local(_) | Global(_) | Integer(_) | BigInteger(_) | Boolean(_) | Float(_)
            | String(_) | Null | None | Undef | Poison | Zero => {}
            PackedAggregate(..) | GlobalOffset(_) => unreachable!("a body has no initializer"),
            Aggregate(_, parts) | PointerAuthentication(parts) => parts.visit(visitor),
            Splat(lane) => lane.visit(visitor),
            Expression(expression) => expression.visit(visitor),
            BlockAddress(address) => address.visit(visitor),
            DsoLocalEquivalent(name) | NoCfi(name) => name.visit(visitor),
            InlineAssembly(assembly) => assembly.visit(visitor),
            Metadata(metadata) => metadata.visit(visitor),
        }
    }
}

impl Visit for Metadata {
    fn visit(&mut self, visitor: &mut impl Visitor) {
        use Metadata::*;
        match self {
            Null
            | Reference(_)
            | String(_)
            | Unsigned(_)
            | Signed(_)
            | BigInteger(_)
            | Boolean(_)
            | Word(_)
            | Flags { .. } => {}
            Node(node) | List(node) | FlagList(node) => node.visit(visitor),
            Value(operand) => operand.visit(visitor),
        }
    }
}

impl<T: Visit + ?Sized> Visit for Box<T> {
    #[inline]
    fn visit(&mut self, visitor: &mut impl Visitor) {
        (**self).visit(visitor);
    }
}

macro_rules! collections {
    ($([$($generics:tt)*] $collection:ty,)*) => {$(
        impl<$($generics)*> Visit for $collection {
            #[inline]
            fn visit(&mut self, visitor: &mut impl Visitor) {
                self.iter_mut().for_each(|element| element.visit(visitor));
            }
        }
    )*};
}

collections! {
    [T: Visit] [T],
    [T: Visit] [T; 2],
    [T: Visit] Vec<T>,
    [T: Visit] ThinVec<T>,
    [T: Visit] Option<T>,
    [T: Visit, const N: usize] SmallVec<T, N>,
}
