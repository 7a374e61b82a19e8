[(module) (function_definition) (function_declaration)] @local.scope

(parameter (local_name) @local.definition.parameter)
(result (local_name) @local.definition.var)
(type_definition (local_name) @local.definition.type)
(global_variable . (global_name) @local.definition.var)
(global_alias . (global_name) @local.definition.var)

((function_definition (global_name) @local.definition.function)
  (#set! definition.function.scope "parent"))

((function_declaration (global_name) @local.definition.function)
  (#set! definition.function.scope "parent"))

[(local_name) (global_name)] @local.reference
