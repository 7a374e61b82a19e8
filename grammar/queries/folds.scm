[
  (function_definition)
  (global_variable)
  (type_definition)
  (attribute_group)
] @fold

(metadata_definition)+ @fold
