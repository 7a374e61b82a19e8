//! The metadata of GPU kernels: `!reqd_work_group_size` and `!nvvm.annotations`.

use bstr::ByteSlice;
use itertools::Itertools;
use llvet_db::View;
use llvet_ir::{Feature, Function, Global, MetadataNode, MetadataOperand, Name};

use super::reader::{Checked, MetadataError, Reader, ensure, ensure_count, operands};
use crate::Checker;
use crate::rules::attributes::find_function_string;

pub const ANNOTATIONS: &str = "nvvm.annotations";
const FLAT_SIZE_KEY: &str = "amdgpu-flat-work-group-size";

/// Checks `!reqd_work_group_size`, and returns the product of its dimensions.
pub fn check_work_group_size(reader: Reader, node: &MetadataNode) -> Checked<u64> {
    ensure_count(node, 3..=3, "'!reqd_work_group_size'")?;
    node.operands.iter().try_fold(1_u64, |product, operand| {
        let (_, dimension) = reader.integer(operand, "a dimension of a work group")?;
        let product = u64::try_from(dimension).ok().and_then(|it| it.checked_mul(product));
        product.ok_or_else(|| {
            MetadataError::at(operand.span, "the size of the work group does not fit in 64 bits")
        })
    })
}

/// On an AMD GPU, an attribute must give `size` as both the minimum and the maximum.
pub fn check_flat_work_group_size(checker: &Checker, function: &Function, size: u64) -> Checked {
    let attributes = function.attributes.function();
    if !checker.view.is_amd_gpu() || checker.lacks_group(attributes) {
        return Ok(());
    }
    let Some((span, bounds)) = find_function_string(checker, attributes, FLAT_SIZE_KEY) else {
        return Err(MetadataError::Use(format!(
            "'!reqd_work_group_size' needs the attribute \"{FLAT_SIZE_KEY}\"=\"{size},{size}\""
        )));
    };
    let message = format_args!(
        "\"{FLAT_SIZE_KEY}\" is \"{}\", expected \"{size},{size}\" from '!reqd_work_group_size'",
        bounds.as_bstr()
    );
    let numbers = bounds.split_str(",").map(parse_unsigned).collect_array();
    ensure(numbers == Some([Some(size); 2]), span, message)
}

/// Parses a number whose prefix gives its radix.
fn parse_unsigned(text: &[u8]) -> Option<u64> {
    let (radix, digits) = match text.trim_ascii() {
        [b'0', b'x' | b'X', digits @ ..] => (16, digits),
        [b'0', b'b' | b'B', digits @ ..] => (2, digits),
        [b'0', b'o', digits @ ..] | [b'0', digits @ ..] if !digits.is_empty() => (8, digits),
        digits => (10, digits),
    };
    u64::from_str_radix(digits.to_str().ok().filter(|digits| !digits.starts_with('+'))?, radix).ok()
}

/// The function that `entry` of `!nvvm.annotations` auto-upgrades to `ptx_kernel`.
fn get_annotated_kernel<'a>(reader: Reader<'a>, entry: &'a MetadataOperand) -> Option<&'a Name> {
    let (function, properties) = operands(reader.get_valid_node(entry)?).split_first()?;
    let is_kernel = properties.as_chunks().0.iter().any(|[key, value]| {
        reader.is_text(key, "kernel")
            && reader.integer(value, "").is_ok_and(|(_, value)| value != 0)
    });
    function
        .operand()?
        .global()
        .filter(|_| is_kernel && reader.has(Feature::KernelAnnotationUpgrade))
}

/// Whether LLVM replaces the calling convention of `global` with `ptx_kernel`.
pub fn is_annotated_kernel(view: &View, global: &Global) -> bool {
    let mut entries = view.named_metadata(ANNOTATIONS).into_iter();
    entries.any(|entry| get_annotated_kernel(Reader { view }, entry) == Some(&global.name))
}

pub fn check_annotation(reader: Reader, entry: &MetadataOperand) -> Checked {
    let Some(name) = get_annotated_kernel(reader, entry) else { return Ok(()) };
    let ellipsis = reader.view.global(name).and_then(|global| global.function()?.ellipsis);
    let message = format_args!(
        "'!{ANNOTATIONS}' makes '@{name}' a kernel, which cannot take variable arguments"
    );
    ellipsis.map_or(Ok(()), |span| Err(MetadataError::at(span, message)))
}
