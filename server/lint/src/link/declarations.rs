//! A declaration that differs from the definition that the linker resolves it to.

use llvet_intrinsics::FunctionType;
use llvet_ir::AttributeKind::{
    self, AlignStack, ByRef, ByVal, InAlloca, InReg, Nest, Preallocated, SignExt, StructRet,
    SwiftAsync, SwiftError, SwiftSelf, ZeroExt,
};
use llvet_ir::{Attribute, AttributeLists, CallingConvention, Function, Linkage, Span, Type};
use llvet_verify::{Rule, Severity, counted};

use super::appending::is_appending;
use super::definitions::is_strong;
use super::equivalence::{are_isomorphic, import_type};
use super::group::{Dependency, Group, LinkedGlobal};
use super::repair::Signature;
use super::{Conflict, Repair, variables};

pub static LINK_DECLARATION: Rule = Rule {
    name: "link-declaration",
    severity: Severity::Warning,
    summary: "A declaration differs from the definition in a linked module.",
    explanation: "`llvm-link` converts nothing, so a callee gets garbage or a variable is accessed \
        out of bounds. Functions are compared by type, calling convention and the attributes that \
        change how a value is passed, such as `byval` and `signext`; variables by type, address \
        space and `thread_local`. A weak definition that another overrides counts as a declaration.",
    wrong: "; RUN: split-file %s %t && llvm-link %t/a.ll %t/b.ll\n\
        ;--- a.ll\ndeclare i32 @limit()\n\
        ;--- b.ll\ndefine double @limit() {\n  ret double 6.0\n}\n",
    right: "; RUN: split-file %s %t && llvm-link %t/a.ll %t/b.ll\n\
        ;--- a.ll\ndeclare double @limit()\n\
        ;--- b.ll\ndefine double @limit() {\n  ret double 6.0\n}\n",
};

/// The attributes of a parameter or a result that caller and callee must agree on.
#[rustfmt::skip]
const ABI_ATTRIBUTES: [AttributeKind; 13] = [
    ZeroExt, SignExt, InReg, ByVal, ByRef, StructRet, InAlloca, Preallocated, Nest, SwiftSelf,
    SwiftAsync, SwiftError, AlignStack,
];

/// How two globals differ: for each, a phrase that follows "declared" or "defined", and its span.
pub struct Difference(pub [(String, Option<Span>); 2]);

pub fn check(group: &Group, globals: &[LinkedGlobal], output: &mut Vec<Conflict>) {
    let find_weak = || globals.iter().find(|it| !it.global.is_defined_elsewhere());
    let Some(&definition) = globals.iter().find(|it| is_strong(it)).or_else(find_weak) else {
        return;
    };
    if definition.global.name.is_reserved() {
        return;
    }
    // Another rule compares a definition with an appending array, whose length changes anyway.
    let has_appending = globals.iter().any(is_appending);
    let users = globals.iter().filter(|it| {
        // The linker takes the largest `common` variable.
        it.module.index != definition.module.index
            && !is_strong(it)
            && it.global.linkage() != Linkage::Common
            && (!has_appending || it.global.is_declaration() && it.global.function().is_some())
    });
    for &user in users {
        let Some(Difference([actual, mut expected])) = compare(group, [user, definition]) else {
            continue;
        };
        if actual.0 == expected.0 {
            expected.0 = "with other fields in a struct of that type".into();
        }
        let verb = if user.global.is_declaration() { "declared" } else { "defined" };
        let (name, here, there) = (&user.global.name, user.module.name, definition.module.name);
        let message = format_args!(
            "'@{name}' is {verb} {} in {here}, but defined {} in {there}",
            actual.0, expected.0
        );
        let repair = user.global.is_declaration().then(|| suggest_repair(group, user, definition));
        let sides = [
            user.create_side(actual.1).with_repairs(repair.flatten()),
            definition.create_side(expected.1),
        ];
        output.push(Conflict::new(&LINK_DECLARATION, message, sides));
    }
}

fn compare(group: &Group, pair: [LinkedGlobal; 2]) -> Option<Difference> {
    let types = pair.map(|it| &it.global.value_type.value);
    let spaces = pair.map(|it| it.global.ty.address_space());
    let difference = match types.map(FunctionType::of) {
        _ if types.iter().any(|ty| ty.is_unknown()) => return None,
        [Some(actual), Some(expected)] => compare_functions(group, pair, [actual, expected]),
        [None, None] => variables::compare(pair),
        _ if types.contains(&&Type::I8) => None,
        [actual, _] => {
            let kinds = ["as a variable", "as a function"].map(|it| (it.to_owned(), None));
            let [variable, function] = kinds;
            Some(Difference(if actual.is_none() {
                [variable, function]
            } else {
                [function, variable]
            }))
        }
    };
    difference.or_else(|| {
        let describe = |linked: LinkedGlobal| {
            let number = linked.global.ty.address_space().unwrap_or_default();
            let span = linked.global.qualifiers.rare().address_space.map(|it| it.span);
            (format!("in address space {number}"), span)
        };
        (spaces[0] != spaces[1]).then(|| Difference(pair.map(describe)))
    })
}

/// The function that has the convention and the attributes of `linked`, which may be an alias.
fn find_function<'a>(group: &Group, linked: LinkedGlobal<'a>) -> Option<&'a Function> {
    linked.global.function().or_else(|| {
        group.record_dependency(Dependency::Headers);
        let aliasee = linked.module.resolve_alias(linked.global)?;
        aliasee.function().filter(|_| aliasee.value_type.value == linked.global.value_type.value)
    })
}

fn compare_functions(
    group: &Group,
    pair: [LinkedGlobal; 2],
    types: [FunctionType; 2],
) -> Option<Difference> {
    // C++ compilers declare a function as `void ()` if they need only its address.
    let name = pair[0].global.name.bytes();
    let has_no_parameters = types[0].parameters.is_empty() && pair[0].global.is_declaration();
    let is_mangled = name.starts_with(b"_Z") || name.starts_with(b"?");
    if has_no_parameters && types[0].result == Type::VOID && is_mangled {
        return None;
    }
    // C declares a function without a prototype as `T (...)`.
    let compares_parameters = !(has_no_parameters && types[0].variadic);
    if let Some(spans) = find_type_mismatch(pair, types, compares_parameters) {
        let describe =
            |index: usize| (format!("as '{}'", pair[index].global.value_type.value), spans[index]);
        return Some(Difference([0, 1].map(describe)));
    }
    let functions = [find_function(group, pair[0])?, find_function(group, pair[1])?];
    // On ARM, the `arm_` conventions are the target's variants of the C convention.
    let is_c = |it: CallingConvention| it.0 == 0 || it.keyword().starts_with("arm_");
    let conventions = functions.map(Function::calling_convention);
    if conventions[0] != conventions[1] && !conventions.into_iter().all(is_c) {
        return Some(Difference(functions.map(|function| {
            let span = function.convention.map(|it| it.span);
            (format!("with '{}'", function.calling_convention()), span)
        })));
    }
    let position_count = 1 + types[0].parameters.len();
    (0..position_count).find_map(|position| compare_attributes(pair, functions, position))
}

/// The span of the first difference in each function type.
fn find_type_mismatch(
    pair: [LinkedGlobal; 2],
    [actual, expected]: [FunctionType; 2],
    compares_parameters: bool,
) -> Option<[Option<Span>; 2]> {
    let differ = |left: &Type, right: &Type| {
        (left != right || left.is_aggregate())
            && !are_isomorphic(pair.map(|it| &it.module.view), [left, right])
    };
    let locate = |get_span: &dyn Fn(&Function) -> Span| {
        Some(pair.map(|it| it.global.function().map(get_span)))
    };
    if differ(actual.result, expected.result) {
        return Some(pair.map(|it| Some(it.global.value_type.span)));
    } else if !compares_parameters {
        return None;
    } else if actual.parameters.len() != expected.parameters.len()
        || actual.variadic != expected.variadic
    {
        return locate(&|function| function.parameters_span);
    }
    let mut pairs = actual.parameters.iter().zip(expected.parameters);
    let index = pairs.position(|(left, right)| differ(left, right))?;
    locate(&|function| function.parameters[index].ty.span)
}

/// The ABI attributes of the result at `position` 0, or of a parameter, counted from 1.
pub fn list_abi_attributes(
    lists: &AttributeLists,
    position: usize,
) -> impl Iterator<Item = &Attribute> + Clone {
    let attributes = position.checked_sub(1).map_or(lists.result(), |index| lists.parameter(index));
    attributes.iter().filter(|attribute| ABI_ATTRIBUTES.contains(&attribute.kind))
}

fn compare_attributes(
    pair: [LinkedGlobal; 2],
    functions: [&Function; 2],
    position: usize,
) -> Option<Difference> {
    let lists = functions.map(|function| list_abi_attributes(&function.attributes, position));
    // Languages spell the type in `byval` differently, and only its size is passed on.
    let get_size = |index: usize, attribute: &Attribute| match attribute.ty() {
        Some(_) if attribute.kind == StructRet => None,
        Some(ty) => pair[index].module.view.layout(ty.value).map(|layout| layout.size),
        None => attribute.unsigned(),
    };
    let is_matched = |index: usize, attribute: &Attribute| {
        let counterpart = lists[1 - index].clone().find(|other| other.kind == attribute.kind);
        counterpart.is_some_and(|other| {
            let sizes = get_size(index, attribute).zip(get_size(1 - index, other));
            sizes.is_none_or(|(left, right)| left == right)
        })
    };
    let unmatched = [0, 1].map(|index| lists[index].clone().find(|it| !is_matched(index, it)));
    let kind = unmatched.iter().flatten().next()?.kind;
    let owner = if position == 0 { "its result".into() } else { format!("parameter {position}") };
    Some(Difference([0, 1].map(|index| {
        let LinkedGlobal { module, global } = pair[index];
        match unmatched[index] {
            Some(attribute) => {
                let text = module.view.text(attribute.span);
                let size = attribute.ty().and(get_size(index, attribute));
                let size = size.map(|size| format!(" ({})", counted(size, "byte")));
                let size = size.unwrap_or_default();
                (format!("with '{text}'{size} on {owner}"), Some(attribute.span))
            }
            None => {
                let parameter = position.checked_sub(1).map(|it| &functions[index].parameters[it]);
                let span = parameter.map_or(global.value_type.span, |parameter| parameter.ty.span);
                (format!("without '{}' on {owner}", <&str>::from(kind)), Some(span))
            }
        }
    })))
}

fn suggest_repair(group: &Group, user: LinkedGlobal, definition: LinkedGlobal) -> Option<Repair> {
    let (source, target) = (&definition.module.view, &user.module.view);
    let import = |ty: &Type| import_type(ty, source, target);
    let Some(expected) = FunctionType::of(&definition.global.value_type) else {
        let ty = import(&definition.global.value_type)?;
        return Some(Repair::redeclare_variable(definition.global, ty));
    };
    // A type that already matches keeps its spelling.
    let actual = FunctionType::of(&user.global.value_type);
    let choose = |old: Option<&Type>, new: &Type| {
        let old = old.filter(|old| are_isomorphic([target, source], [old, new]));
        old.cloned().or_else(|| import(new))
    };
    let result = choose(actual.map(|it| it.result), expected.result)?;
    let parameters = expected.parameters.iter().enumerate();
    let parameters =
        parameters.map(|(index, ty)| choose(actual.and_then(|it| it.parameters.get(index)), ty));
    let ty = Type::function(result, parameters.collect::<Option<Vec<_>>>()?, expected.variadic);

    let function = find_function(group, definition)?;
    let spell = |attribute: &Attribute| match attribute.ty() {
        Some(ty) => Some(format!("{}({})", <&str>::from(attribute.kind), import(ty.value)?)),
        None => Some(source.text(attribute.span).to_string()),
    };
    let attributes = (0..=expected.parameters.len()).map(|position| {
        let texts = list_abi_attributes(&function.attributes, position).map(spell);
        Some(texts.collect::<Option<Vec<_>>>()?.join(" "))
    });
    let convention = function.convention.filter(|it| it.0 != 0);
    let signature = Signature {
        ty,
        convention: convention.map(|it| source.text(it.span).to_string()).unwrap_or_default(),
        attributes: attributes.collect::<Option<_>>()?,
    };
    Some(Repair::redeclare_function(&user.global.name, signature))
}
