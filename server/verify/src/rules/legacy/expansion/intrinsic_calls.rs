//! The type rules of the intrinsic calls in an expansion.

use llvet_intrinsics::{FunctionType, Instance, Intrinsic};
use llvet_ir::{Opcode, Type};

use super::builder::{Builder, Value};

impl Builder<'_> {
    /// A call of an intrinsic that is overloaded on the one type of its result and `arguments`.
    pub fn call_elementwise(&self, arguments: &[usize]) -> Value {
        let result = self.result();
        arguments.iter().for_each(|&index| _ = self.same(&result, index));
        result
    }

    /// A call of whichever of `candidates` is closest to the arguments.
    pub fn call_any(
        &self,
        candidates: impl IntoIterator<Item = Intrinsic>,
        arguments: &[Value],
    ) -> Value {
        let ty = Type::function(
            self.call.ty.result.clone(),
            arguments.iter().map(|it| it.ty.clone()),
            false,
        );
        let count_mismatches = |instance: &Instance| {
            let FunctionType { result, parameters, .. } = instance.function();
            let pairs = parameters.iter().zip(arguments);
            (pairs.filter(|(ty, it)| **ty != it.ty).count(), result != self.call.ty.result)
        };
        let instances =
            candidates.into_iter().map(|candidate| candidate.infer(b"", std::slice::from_ref(&ty)));
        let Some(instance) = instances.min_by_key(count_mismatches) else {
            return self.reject_name();
        };
        let FunctionType { result, parameters, .. } = instance.function();
        let name = instance.intrinsic.name();
        self.require_count(
            (self.count_arguments() + parameters.len()).saturating_sub(arguments.len()),
        );
        // Some signatures admit pointers in any address space.
        let called =
            Type::function(result.clone(), arguments.iter().map(|it| it.ty.clone()), false);
        if instance.intrinsic.signature().matches(&called).is_none() {
            for (ty, argument) in parameters.iter().zip(arguments) {
                self.exact(self.unfolded(argument), ty);
            }
        }
        for immediate in instance.intrinsic.attributes().immediates() {
            if let Some(argument) = arguments.get(immediate.parameter) {
                self.require(
                    argument,
                    argument.is_constant,
                    format_args!("a constant for '{name}'"),
                );
            }
        }
        self.result().with_type(result.clone())
    }

    /// `names` are separated by spaces and lack `prefix`. A final `*` matches any suffix.
    pub fn call_named(&self, prefix: &str, names: &str, arguments: &[Value]) -> Value {
        let candidates = names.split(' ').flat_map(|pattern| {
            let name = [prefix, pattern.trim_end_matches('*')].concat();
            let matches = Intrinsic::starting_with(name.as_bytes(), self.call.version);
            let count = if pattern.ends_with('*') { usize::MAX } else { 1 };
            matches.take(count).collect::<Vec<_>>()
        });
        self.call_any(candidates, arguments)
    }

    /// A call of the successor, after casting the arguments at the indices `converted`.
    pub fn call_converted(&self, opcode: Opcode, converted: &[usize]) -> Value {
        let value = self.call_converted_prefix(opcode, converted);
        self.call.successor.inspect(|it| self.require_count(it.signature().parameters().len()));
        value
    }

    /// Like [`Self::call_converted`], for an upgrade that ignores extra arguments.
    pub fn call_converted_prefix(&self, opcode: Opcode, converted: &[usize]) -> Value {
        let Some(successor) = self.call.successor else { return self.result() };
        let instance = successor.infer(b"", &[]);
        let parameters = instance.function().parameters;
        let convert = |index| match parameters.get(index) {
            Some(ty) if converted.contains(&index) => self.cast(opcode, index, ty),
            _ => self.argument(index),
        };
        self.call_any([successor], &Vec::from_iter((0..parameters.len()).map(convert)))
    }
}
