/**
 * Textual LLVM IR, versions 15 to 23.
 *
 * The grammar gives the structure of the text and stays deterministic: no conflicts, no external
 * scanner, and no fields or aliases, since llvet runs the generated tables in a plain
 * shift/reduce loop. Vocabularies that change with the version (attributes, predicates,
 * debug-info fields) are plain words here and tables in the checker.
 */

/// <reference types="tree-sitter-cli/dsl" />
// @ts-check

/** @param {string} list */
const keywords = (list) => choice(...list.trim().split(/\s+/));
/** @param {RuleOrLiteral} rule */
const commaSep1 = (rule) => seq(rule, repeat(seq(",", rule)));
/** @param {RuleOrLiteral} rule */
const commaSep = (rule) => optional(commaSep1(rule));
/** @param {RuleOrLiteral[]} rules */
const parenthesized = (...rules) => seq("(", ...rules, ")");
/** @param {RuleOrLiteral[]} rules */
const afterComma = (...rules) => seq(",", ...rules);
/**
 * @param {GrammarSymbols<string>} $
 * @param {RuleOrLiteral} rule
 */
const variadicList = ($, rule) =>
  parenthesized(optional(choice($.ellipsis, seq(commaSep1(rule), optional(afterComma($.ellipsis))))));

const NAME = /[-a-zA-Z$._][-a-zA-Z$._0-9]*/;
const NUMBER = /[0-9]+/;
const QUOTED = /"[^"]*"/;

const BINARY = "add fadd sub fsub mul fmul udiv sdiv fdiv urem srem frem shl lshr ashr and or xor";
const COMPARISON = "icmp fcmp";
const CAST = `trunc zext sext fptrunc fpext uitofp sitofp fptoui fptosi inttoptr ptrtoaddr ptrtoint
  bitcast addrspacecast`;

module.exports = grammar({
  name: "llvm_ir",
  extras: ($) => [/[ \t\r\n]/, $.comment],
  word: ($) => $.word,

  rules: {
    module: ($) => repeat($._entity),

    _entity: ($) =>
      choice(
        $.module_setting,
        $.type_definition,
        $.comdat_definition,
        $.global_variable,
        $.global_alias,
        $.function_declaration,
        $.function_definition,
        $.attribute_group,
        $.metadata_definition,
        $.named_metadata,
        $.use_list_order,
        $.block_use_list_order,
        $.summary_entry,
      ),

    module_setting: ($) =>
      choice(
        seq("source_filename", "=", $.string),
        seq("target", keywords("triple datalayout"), "=", $.string),
        seq("module", "asm", optional($.assembly_properties), repeat1($.string)),
      ),
    assembly_properties: ($) => parenthesized(commaSep1(seq($.label, $.string))),

    type_definition: ($) => seq($.local_name, "=", "type", choice("opaque", $._type)),

    comdat_definition: ($) =>
      seq($.comdat_name, "=", "comdat", keywords("any exactmatch largest nodeduplicate samesize")),

    // Globals and functions. The order of their qualifiers is checked outside the grammar.

    global_variable: ($) =>
      seq(
        $.global_name,
        "=",
        choice(
          seq($.external_linkage, repeat($._qualifier), $._mutability, $._type),
          seq(optional($.linkage), repeat($._qualifier), $._mutability, $.typed_value),
        ),
        repeat(afterComma($._global_property)),
        repeat($._attribute),
      ),
    _mutability: () => keywords("global constant"),

    global_alias: ($) =>
      seq(
        $.global_name,
        "=",
        optional(choice($.linkage, $.external_linkage)),
        repeat($._qualifier),
        keywords("alias ifunc"),
        $._type,
        ",",
        choice($.typed_value, $.constant_expression),
        repeat(afterComma($._global_property)),
      ),

    external_linkage: () => keywords("external extern_weak"),
    linkage: () =>
      keywords(`private internal weak weak_odr linkonce linkonce_odr available_externally
        appending common`),

    _qualifier: ($) =>
      choice($._symbol_qualifier, $.thread_local, $.unnamed_address, $.address_space, $.marker),
    _symbol_qualifier: ($) => choice($.preemption, $.visibility, $.dll_storage),
    preemption: () => keywords("dso_local dso_preemptable"),
    visibility: () => keywords("default hidden protected"),
    dll_storage: () => keywords("dllimport dllexport"),
    thread_local: () =>
      seq("thread_local", optional(parenthesized(keywords("localdynamic initialexec localexec")))),
    unnamed_address: () => keywords("unnamed_addr local_unnamed_addr"),
    marker: () => "externally_initialized",
    address_space: ($) => seq("addrspace", parenthesized(choice($._integer, $.string))),

    _global_property: ($) => choice($.string_property, $.comdat, $.alignment, $.sanitizer, $.attachment),
    string_property: ($) => seq(keywords("section partition code_model gc"), $.string),
    value_property: ($) => seq(keywords("prefix prologue personality"), $.typed_value),
    comdat: ($) => seq("comdat", optional(parenthesized($.comdat_name))),
    alignment: ($) => seq("align", choice($._integer, parenthesized($._integer), seq("=", $._integer))),
    preferred_alignment: ($) => seq("prefalign", parenthesized($._integer)),
    sanitizer: () =>
      keywords("no_sanitize_address no_sanitize_hwaddress sanitize_address_dyninit sanitize_memtag"),

    function_declaration: ($) => seq("declare", repeat($.attachment), $._signature),
    function_definition: ($) => seq("define", $._signature, repeat($.attachment), $.function_body),

    _signature: ($) =>
      seq(
        optional(choice($.linkage, $.external_linkage)),
        repeat($._symbol_qualifier),
        optional($.calling_convention),
        repeat($._attribute),
        $._type,
        $.global_name,
        $.parameters,
        repeat($._function_property),
      ),
    _function_property: ($) =>
      choice(
        $._attribute,
        $.unnamed_address,
        $.address_space,
        $.string_property,
        $.comdat,
        $.preferred_alignment,
        $.value_property,
      ),

    parameters: ($) => variadicList($, $.parameter),
    parameter: ($) => seq($._type, repeat($._attribute), optional($.local_name)),

    calling_convention: ($) =>
      choice(
        keywords(`ccc fastcc coldcc tailcc ghccc anyregcc graalcc cfguard_checkcc cxx_fast_tlscc
          swiftcc swifttailcc preserve_mostcc preserve_allcc preserve_nonecc webkit_jscc
          hhvmcc hhvm_ccc intel_ocl_bicc win64cc x86_64_sysvcc x86_stdcallcc x86_fastcallcc
          x86_thiscallcc x86_vectorcallcc x86_regcallcc x86_intrcc arm_apcscc arm_aapcscc
          arm_aapcs_vfpcc aarch64_vector_pcs aarch64_sve_vector_pcs
          aarch64_sme_preservemost_from_x0 aarch64_sme_preservemost_from_x1
          aarch64_sme_preservemost_from_x2 msp430_intrcc avr_intrcc avr_signalcc m68k_rtdcc
          ptx_kernel ptx_device spir_kernel spir_func amdgpu_vs amdgpu_ls amdgpu_hs amdgpu_es
          amdgpu_gs amdgpu_ps amdgpu_cs amdgpu_cs_chain amdgpu_cs_chain_preserve amdgpu_kernel
          amdgpu_gfx amdgpu_gfx_whole_wave riscv_vector_cc cheriot_compartmentcallcc
          cheriot_compartmentcalleecc cheriot_librarycallcc`),
        seq("riscv_vls_cc", optional(parenthesized($._integer))),
        seq("cc", $._integer),
        $.numbered_convention,
      ),

    // Attributes

    attribute_group: ($) => seq("attributes", $.group_id, "=", "{", repeat($._attribute), "}"),

    _attribute: ($) => choice($.attribute, $.alignment, $.string_attribute, $.group_id),
    attribute: ($) =>
      seq($.word, optional(choice(seq("=", $._integer), parenthesized(optional($._arguments))))),
    _arguments: ($) =>
      choice(
        seq($._type, optional(seq($._integer, ",", $._integer))),
        commaSep1(choice($._integer, $.string, $.attribute_words, $.attribute_range)),
      ),
    attribute_words: ($) => seq(optional(choice($.key, $.type_key)), choice(repeat1($.word), $.word_pair)),
    type_key: ($) => seq($.primitive_type, ":"),
    word_pair: ($) => seq($.word, "|", $.word),
    attribute_range: ($) => parenthesized($._integer, ",", $._integer),
    string_attribute: ($) => seq($.string, optional(seq("=", $.string))),
    key: ($) => choice($.label, seq($.word, ":")),

    // Instructions

    function_body: ($) => seq("{", repeat($._statement), "}"),
    _statement: ($) => choice($.label, $.instruction, $.debug_record, $.use_list_order),

    instruction: ($) => seq(optional($.result), $._operation),
    result: ($) => seq($.local_name, "="),

    // Attachments are part of each operation, which lets one token decide what a comma starts.
    _operation: ($) => {
      const flags = repeat($.flag);
      const operand = $.typed_value;
      const another = afterComma(operand);
      const destinations = seq("[", commaSep(operand), "]");
      const unwind = seq("unwind", choice(seq("to", "caller"), operand));
      const aligned = repeat(afterComma($.alignment));
      const space = afterComma($.address_space);
      const placement = choice(space, seq(afterComma($.alignment), repeat(space)));
      const afterCount = optional(choice(placement, ","));
      const atomic = seq(optional($.sync_scope), $.ordering);
      const indices = repeat1(afterComma($._integer));
      const operation = choice(
        seq("ret", choice($.void_type, operand)),
        seq("br", operand, optional(seq(another, another))),
        seq("switch", operand, another, "[", repeat(seq(operand, another)), "]"),
        seq("indirectbr", operand, ",", destinations),
        seq("invoke", $._call, "to", operand, "unwind", operand),
        seq("callbr", $._call, "to", operand, destinations),
        seq("resume", operand),
        "unreachable",
        seq("cleanupret", "from", $._value, unwind),
        seq("catchret", "from", $._value, "to", operand),
        seq("catchswitch", "within", $._value, "[", commaSep1(operand), "]", unwind),
        seq(keywords("catchpad cleanuppad"), "within", $._value, "[", commaSep($._operand), "]"),
        seq("landingpad", $._type, optional($.flag), repeat($.clause)),
        seq(keywords("fneg freeze"), flags, operand),
        seq(keywords(BINARY), flags, operand, ",", $._value),
        seq(keywords(COMPARISON), flags, $.word, operand, ",", $._value),
        seq(keywords(CAST), flags, operand, "to", $._type),
        seq(keywords("select insertelement shufflevector"), flags, operand, another, another),
        seq("extractelement", operand, another),
        seq("extractvalue", operand, indices),
        seq("insertvalue", operand, another, indices),
        seq("phi", flags, $._type, commaSep($.incoming)),
        seq(optional(keywords("tail musttail notail")), "call", flags, $._call),
        seq("va_arg", operand, ",", $._type),
        seq("alloca", flags, $._type, optional(choice(placement, seq(another, afterCount)))),
        seq("load", flags, $._type, another, optional(atomic), aligned),
        seq("store", flags, operand, another, optional(atomic), aligned),
        seq("fence", atomic),
        seq("cmpxchg", flags, operand, another, another, atomic, $.ordering, aligned),
        seq("atomicrmw", flags, $.word, operand, another, atomic, aligned),
        seq("getelementptr", flags, $._type, repeat1(another)),
      );
      return seq(operation, repeat(afterComma($.attachment)));
    },

    flag: () =>
      keywords(`nuw nsw nusw exact disjoint inbounds nneg samesign nnan ninf nsz arcp contract
        reassoc afn fast atomic volatile elementwise weak inalloca swifterror cleanup`),
    ordering: () => keywords("unordered monotonic acquire release acq_rel seq_cst"),
    sync_scope: ($) => seq("syncscope", parenthesized($.string)),
    incoming: ($) => seq("[", $._value, ",", $._value, "]"),
    clause: ($) => seq(keywords("catch filter"), $.typed_value),

    _call: ($) =>
      seq(
        optional($.calling_convention),
        repeat($._attribute),
        optional($.address_space),
        $._type,
        $._value,
        $.arguments,
        repeat($._attribute),
        optional(seq("[", commaSep1($.bundle), "]")),
      ),
    arguments: ($) => variadicList($, $.argument),
    argument: ($) =>
      choice(seq($._value_type, repeat($._attribute), $._value), seq($.metadata_type, $._metadata)),
    bundle: ($) => seq($.string, parenthesized(commaSep($._operand))),
    _operand: ($) => choice($.typed_value, $.metadata_operand),
    metadata_operand: ($) => seq($.metadata_type, $._metadata),

    debug_record: ($) => seq($.record_name, parenthesized(commaSep1($._metadata))),

    use_list_order: ($) => seq("uselistorder", $.typed_value, $._use_list_indices),
    block_use_list_order: ($) =>
      seq("uselistorder_bb", $.global_name, ",", $.local_name, $._use_list_indices),
    _use_list_indices: ($) => afterComma("{", commaSep1($._integer), "}"),

    // Types

    _type: ($) => choice($.void_type, $.metadata_type, $._value_type),
    _value_type: ($) =>
      choice(
        $.integer_type,
        $.byte_type,
        $.primitive_type,
        $.pointer_type,
        $.typed_pointer_type,
        $.named_type,
        $.array_type,
        $.vector_type,
        $.struct_type,
        $.packed_struct_type,
        $.function_type,
        $.target_type,
      ),
    pointer_type: ($) => prec.right(seq("ptr", optional($.address_space))),
    typed_pointer_type: ($) => seq($._type, optional($.address_space), "*"),
    named_type: ($) => $.local_name,
    array_type: ($) => seq("[", $._integer, "x", $._type, "]"),
    vector_type: ($) => seq("<", optional(seq("vscale", "x")), $._integer, "x", $._type, ">"),
    struct_type: ($) => seq("{", commaSep($._type), "}"),
    packed_struct_type: ($) => seq("<", "{", commaSep($._type), "}", ">"),
    function_type: ($) => seq($._type, variadicList($, seq($._type, optional($.local_name)))),
    target_type: ($) =>
      seq("target", parenthesized($.string, repeat(afterComma($._type)), repeat(afterComma($._integer)))),

    // Values

    typed_value: ($) => seq($._value_type, $._value),
    _value: ($) =>
      choice(
        $.local_name,
        $.global_name,
        $.integer,
        $.hex_integer,
        $.float,
        $.float_bits,
        $.keyword_constant,
        $.string_constant,
        $.array_constant,
        $.vector_constant,
        $.struct_constant,
        $.packed_struct_constant,
        $.splat,
        $.block_address,
        $.global_wrapper,
        $.pointer_authentication,
        $.constant_expression,
        $.inline_assembly,
      ),
    keyword_constant: () => keywords("true false null none undef poison zeroinitializer"),
    string_constant: ($) => seq("c", $.string),
    array_constant: ($) => seq("[", commaSep($.typed_value), "]"),
    vector_constant: ($) => seq("<", commaSep1($.typed_value), ">"),
    struct_constant: ($) => seq("{", commaSep($.typed_value), "}"),
    packed_struct_constant: ($) => seq("<", "{", commaSep($.typed_value), "}", ">"),
    splat: ($) => seq("splat", parenthesized($.typed_value)),
    block_address: ($) => seq("blockaddress", parenthesized($.global_name, ",", $.local_name)),
    global_wrapper: ($) => seq(keywords("dso_local_equivalent no_cfi"), $.global_name),
    pointer_authentication: ($) => seq("ptrauth", parenthesized(commaSep1($.typed_value))),
    inline_assembly: ($) =>
      seq(
        "asm",
        optional("sideeffect"),
        optional("alignstack"),
        optional("inteldialect"),
        optional("unwind"),
        $.string,
        ",",
        $.string,
      ),

    constant_expression: ($) => {
      const flags = repeat($.flag);
      const operand = $.typed_value;
      const another = afterComma(operand);
      return choice(
        seq(keywords(CAST), parenthesized(operand, "to", $._type)),
        seq(keywords(`${BINARY} extractelement`), flags, parenthesized(operand, another)),
        seq(keywords(COMPARISON), $.word, parenthesized(operand, another)),
        seq("fneg", parenthesized(operand)),
        seq(keywords("select insertelement shufflevector"), parenthesized(operand, another, another)),
        seq(
          keywords("extractvalue insertvalue"),
          parenthesized(operand, optional(another), repeat1(afterComma($._integer))),
        ),
        seq(
          "getelementptr",
          flags,
          optional($.in_range),
          parenthesized($._type, repeat1(afterComma(optional("inrange"), operand))),
        ),
      );
    },
    in_range: ($) => seq("inrange", parenthesized($._integer, ",", $._integer)),

    // Metadata

    metadata_definition: ($) =>
      seq($.metadata_id, "=", optional("distinct"), choice($.metadata_tuple, $.specialized_node)),
    named_metadata: ($) => seq($.metadata_name, "=", $.metadata_tuple),
    attachment: ($) => seq($.metadata_name, choice($.metadata_id, $.metadata_tuple, $.specialized_node)),

    _metadata: ($) =>
      choice($.metadata_id, $.metadata_string, $.metadata_tuple, $.specialized_node, $.typed_value),
    metadata_string: ($) => seq("!", $.string),
    metadata_tuple: ($) => seq("!", $._metadata_list),
    _metadata_list: ($) => seq("{", commaSep(choice("null", $._metadata)), "}"),

    specialized_node: ($) => seq($.metadata_name, parenthesized(commaSep(choice($.field, $._field_value)))),
    field: ($) => seq($.label, choice($._field_value, $.operand_list)),
    _field_value: ($) => choice($._metadata, "null", $.string, $.integer, $.hex_integer, $.word, $.flag_set),
    flag_set: ($) => seq($._flag_member, repeat1(seq("|", $._flag_member))),
    _flag_member: ($) => choice($.word, $.integer, $.hex_integer),
    operand_list: ($) => prec(1, $._metadata_list),

    // ThinLTO summaries

    summary_entry: ($) => seq($.summary_id, "=", $.summary_field),
    summary_field: ($) => seq($.key, $._summary_value),
    _summary_value: ($) =>
      choice(
        $._integer,
        $.string,
        $.word,
        $.summary_id,
        $.summary_access,
        $.summary_list,
        seq("[", $._integer, ",", $._integer, "]"),
      ),
    summary_access: ($) => prec(1, seq($.word, $.summary_id)),
    summary_list: ($) => parenthesized(commaSep(choice($.summary_field, $._summary_value))),

    // Tokens

    _integer: ($) => choice($.integer, $.hex_integer),
    void_type: () => "void",
    metadata_type: () => "metadata",
    integer_type: () => /i[0-9]+/,
    byte_type: () => /b[0-9]+/,
    primitive_type: () =>
      token(keywords("half bfloat float double x86_fp80 fp128 ppc_fp128 label token x86_amx x86_mmx")),
    numbered_convention: () => /cc[0-9]+/,
    hex_integer: () => /[us]0x[0-9a-fA-F]+/,
    integer: () => /-?[0-9]+/,
    float: () =>
      token(
        choice(
          /[-+]?[0-9]+\.[0-9]*([eE][-+]?[0-9]+)?/,
          /[-+]?0x[0-9a-fA-F]+\.[0-9a-fA-F]*[pP][-+]?[0-9]+/,
          /[-+](inf|qnan|s?nan\(0x[0-9a-fA-F]+\))/,
          /0x[KLMHR]?[0-9a-fA-F]+/,
        ),
      ),
    // Its own token: if `float` could match a word, tree-sitter would not extract keywords beside it.
    float_bits: () => /f0x[0-9a-fA-F]+/,
    string: () => QUOTED,
    ellipsis: () => "...",
    local_name: () => token(seq("%", choice(NAME, NUMBER, QUOTED))),
    global_name: () => token(seq("@", choice(NAME, NUMBER, QUOTED))),
    comdat_name: () => token(seq("$", choice(NAME, QUOTED))),
    metadata_name: () => /![-a-zA-Z$._\\][-a-zA-Z$._0-9\\]*/,
    metadata_id: () => /![ \t]*[0-9]+/,
    group_id: () => /#[0-9]+/,
    summary_id: () => /\^[0-9]+/,
    record_name: () => /#[ \t]*dbg_[a-z_]*/,
    label: () => token(seq(choice(/[-a-zA-Z$._0-9]+/, QUOTED), ":")),
    word: () => /[a-zA-Z_][a-zA-Z0-9_]*/,
    // To LLVM, a star hides the character after it, so `**/` does not close a comment.
    comment: () => token(choice(/;[^\r\n]*/, /\/\*([^*]|\*[^/])*\*\//)),
  },
});
