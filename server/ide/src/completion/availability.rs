//! Which keywords the LLVM version accepts in a context. The grammar accepts those of every version
//! in any context.

use llvet_ir::{AtomicOperation, CallingConvention, Feature, Flag, Opcode};

use super::CompletionContext;

const FEATURE_WORDS: [(&str, Feature); 9] = [
    ("splat", Feature::Splats),
    ("ptrauth", Feature::PointerAuthentication),
    ("x86_mmx", Feature::MmxType),
    ("code_model", Feature::CodeModels),
    ("prefalign", Feature::PreferredAlignments),
    ("+inf", Feature::TypedFloatLiterals),
    ("-inf", Feature::TypedFloatLiterals),
    ("+qnan", Feature::TypedFloatLiterals),
    ("inrange", Feature::InRangeOffsets),
];

pub(super) fn is_read(context: &CompletionContext, word: &str) -> bool {
    let (statement, version) = (&context.statement, context.version());
    let opcode = statement.bare_opcode().filter(|_| !context.starts_statement);
    if let (Some(opcode), Ok(flag)) = (opcode, word.parse::<Flag>()) {
        let preceding = (1..).map(|distance| statement.word_back(distance));
        let mut flags = preceding.take_while(|it| str::from_utf8(it).is_ok_and(is_flag));
        return opcode.allows(flag, version) && !flags.any(|it| it == word.as_bytes());
    }
    if let (Some(Opcode::AtomicRmw), Ok(operation)) = (opcode, word.parse::<AtomicOperation>()) {
        return operation.since() <= version;
    }
    match word.parse::<Opcode>() {
        Ok(opcode) if context.takes_value() => opcode.is_constant_in(version),
        Ok(opcode) => opcode.versions().contains(&version),
        Err(_) if CallingConvention::from_keyword(word.as_bytes()).is_some() => {
            CallingConvention::keywords(version).any(|candidate| candidate == word)
        }
        Err(_) if word == "target" && context.takes_type() => version.has(Feature::TargetTypes),
        Err(_) => FEATURE_WORDS.iter().all(|&(candidate, it)| candidate != word || version.has(it)),
    }
}

fn is_flag(word: &str) -> bool {
    word.parse::<Flag>().is_ok()
}
