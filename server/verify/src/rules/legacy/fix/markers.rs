//! What LLVM drops from a call when its auto-upgrade builds a new one: `tail`, fast-math flags,
//! call-site attributes and metadata attachments.

use llvet_edit::Editor;
use llvet_intrinsics::Intrinsic;
use llvet_intrinsics::legacy::{Change, Upgrade};
use llvet_ir::{AttachmentKind, Call, Feature, Flag, Name, Span, Version};

/// Successors for which LLVM builds a new call although only the name changes.
const REBUILT_SUCCESSORS: [&str; 3] = ["llvm.bitreverse", "llvm.ctpop", "llvm.thread.pointer"];

/// Names in `llvm.x86.*` and `llvm.nvvm.*` that keep their calls. LLVM expands the others.
const RENAMED_IN_PLACE: [&str; 3] = ["llvm.x86.seh.", "llvm.nvvm.max.", "llvm.nvvm.min."];

/// The markers that survive an upgrade. `!dbg` always does.
#[derive(Clone, Copy)]
pub struct Kept {
    tail: bool,
    fast_math: bool,
    attributes: bool,
    metadata: bool,
}

impl Kept {
    const ALL: Self = Self { tail: true, fast_math: true, attributes: true, metadata: true };
    const NONE: Self = Self { tail: false, fast_math: false, attributes: false, metadata: false };

    /// For calls whose named struct result becomes a literal struct.
    pub fn after_struct_result(version: Version) -> Self {
        Self { attributes: version >= Version::of(20), ..Self::NONE }
    }

    /// For calls of `intrinsic` under a name whose suffix LLVM corrects.
    pub fn after_remangling(intrinsic: Intrinsic, version: Version) -> Self {
        let is_rebuilt = match intrinsic.name() {
            "llvm.ctlz" | "llvm.cttz" => version.has(Feature::RebuiltZeroCounts),
            name => REBUILT_SUCCESSORS.contains(&name),
        };
        if is_rebuilt { Self::NONE } else { Self::ALL }
    }

    /// For calls of the legacy form `name`.
    pub fn after(name: &Name, upgrade: &Upgrade, version: Version) -> Self {
        let has_prefix = |prefix: &&str| name.bytes().starts_with(prefix.as_bytes());
        let successor = upgrade.successor.map_or("", |successor| successor.name());
        let is_expanded = ["llvm.x86.", "llvm.nvvm."].iter().any(has_prefix)
            && !RENAMED_IN_PLACE.iter().any(has_prefix);
        let is_renamed = upgrade.change == Change::Call(&[])
            && !is_expanded
            && !REBUILT_SUCCESSORS.contains(&successor);
        let kept = match successor {
            _ if is_renamed => return Self::ALL,
            "llvm.memcpy" | "llvm.memmove" | "llvm.memset" => {
                Self { attributes: true, ..Self::NONE }
            }
            _ if successor.starts_with("llvm.masked.") => {
                Self { tail: true, metadata: true, ..Self::NONE }
            }
            _ if successor.starts_with("llvm.amdgcn.") => Self::ALL,
            _ => Self::NONE,
        };
        Self { fast_math: version.has(Feature::FastMathInUpgrades), ..kept }
    }

    /// Deletes the other markers of `call`, unless the upgrade has edited them already.
    pub fn drop_others(self, editor: &mut Editor, call: Call) {
        let instruction = call.instruction;
        for flag in &instruction.flags {
            let is_tail = matches!(flag.value, Flag::Tail | Flag::MustTail | Flag::NoTail);
            if !(if is_tail { self.tail } else { self.fast_math }) {
                let after = editor.module.text(Span { start: flag.span.end, ..instruction.span });
                let gap = after.len() - after.trim_ascii_start().len();
                editor.delete_unless_edited(Span { end: flag.span.end + gap as u32, ..flag.span });
            }
        }
        let attributes = call.details.attributes.all().iter().filter(|_| !self.attributes);
        let attachments = instruction
            .attachments
            .iter()
            .filter(|attachment| !self.metadata && attachment.kind != AttachmentKind::Dbg);
        let attachments = attachments.map(|it| it.name_span.to(it.node.span));
        for span in attributes.map(|attribute| attribute.span).chain(attachments) {
            let before = editor.module.text(Span { end: span.start, ..instruction.span });
            let gap = before.iter().rev().take_while(|byte| matches!(byte, b' ' | b'\t' | b','));
            editor.delete_unless_edited(Span { start: span.start - gap.count() as u32, ..span });
        }
    }
}
