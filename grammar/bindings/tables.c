// Opens the generated tables and lexer to `tables.rs`.
//
// The generated lexer reads each character through a function pointer. It is compiled a second
// time here with its macros redefined, so that it reads plain bytes and tells where it stopped.
//
// No read depends on the generated code to stay in bounds: the cursor stops at its limit, and each
// table is indexed through `AT`.

#include <stdlib.h>

#include "tree_sitter/parser.h"

static size_t check_index(size_t index, size_t length) {
  if (index >= length) abort();
  return index;
}

#define AT(array, index) (array)[check_index(index, sizeof(array) / sizeof(array)[0])]

typedef struct {
  TSLexer lexer;
  const uint8_t *position, *limit;
  uint16_t state;
  bool skipped;
} Cursor;

// At the limit the lookahead is 0, and a transition on it ends the token instead.
#undef START_LEXER
#define START_LEXER()                                   \
  Cursor *const cursor = (Cursor *)lexer;               \
  bool result = false;                                  \
  UNUSED bool eof = false;                              \
  int32_t lookahead;                                    \
  goto start;                                           \
  next_state:                                           \
  if (cursor->position == cursor->limit) return result; \
  cursor->position++;                                   \
  cursor->state = state;                                \
  result = false;                                       \
  start:                                                \
  lookahead = cursor->position == cursor->limit ? 0 : *cursor->position;

#undef SKIP
#define SKIP(state_value)   \
  {                         \
    cursor->skipped = true; \
    return false;           \
  }

#undef ACCEPT_TOKEN
#define ACCEPT_TOKEN(symbol) \
  result = true;             \
  lexer->result_symbol = symbol;

// Makes the generated `lexer->eof(lexer)` false: the caller finds the end by itself.
#define eof(lexer) lookahead & 0

// The second copy of the language is never used, so the compiler drops it.
#define TREE_SITTER_HIDE_SYMBOLS
#define tree_sitter_llvm_ir unused_language
static const TSLanguage *unused_language(void);
#include "parser.c"

_Static_assert(LANGUAGE_VERSION == 14, "the table layout below is that of ABI 14");
_Static_assert(ALIAS_COUNT + FIELD_COUNT + EXTERNAL_TOKEN_COUNT == 0, "the loop has none of these");

const uint16_t llvet_state_count = STATE_COUNT;
const uint16_t llvet_symbol_count = SYMBOL_COUNT;
const uint16_t llvet_token_count = TOKEN_COUNT;
const uint16_t llvet_word_symbol = sym_word;

uint16_t llvet_first_lexer_state(uint16_t state) { return AT(ts_lex_modes, state).lex_state; }

typedef struct {
  uint16_t state, symbol;
  bool skipped;
} Step;

// Where the lexer goes on one byte (0 for nowhere), and the token that would end there.
Step llvet_lexer_step(uint16_t state, uint8_t byte) {
  Cursor cursor = {.position = &byte, .limit = &byte + 1};
  bool accepts = ts_lex(&cursor.lexer, state);
  return (Step){cursor.state, accepts ? cursor.lexer.result_symbol : ts_builtin_sym_error,
                cursor.skipped};
}

uint16_t llvet_keyword(const uint8_t *word, size_t length) {
  Cursor cursor = {.position = word, .limit = word + length};
  bool accepts = ts_lex_keywords(&cursor.lexer, 0);
  return accepts && cursor.position == cursor.limit ? cursor.lexer.result_symbol : sym_word;
}

static uint16_t table_entry(uint16_t state, uint16_t symbol) {
  if (state < LARGE_STATE_COUNT) return AT(ts_parse_table[state], symbol);
  size_t index = AT(ts_small_parse_table_map, SMALL_STATE(state));
  for (uint16_t groups = AT(ts_small_parse_table, index++); groups > 0; groups--) {
    uint16_t entry = AT(ts_small_parse_table, index++);
    for (uint16_t symbols = AT(ts_small_parse_table, index++); symbols > 0; symbols--) {
      if (AT(ts_small_parse_table, index++) == symbol) return entry;
    }
  }
  return 0;
}

// In the low byte 1 for none, 2 for a shift or 3 for a reduction; in the next the number of
// children; in the high half the next state or the reduced symbol.
uint32_t llvet_action(uint16_t state, uint16_t symbol) {
  uint32_t entry = table_entry(state, symbol);
  if (entry == 0) return 1;
  if (symbol >= TOKEN_COUNT) return entry << 16 | 2;
  // Only repetitions have a second action, which the tree-sitter runtime skips too.
  TSParseAction action = AT(ts_parse_actions, entry + 1).action;
  if (action.type == TSParseActionTypeReduce) {
    return (uint32_t)action.reduce.symbol << 16 | action.reduce.child_count << 8 | 3;
  }
  bool shifts = action.type == TSParseActionTypeShift && !action.shift.extra;
  return shifts ? (uint32_t)action.shift.state << 16 | 2 : 1;
}

typedef struct {
  const char *name;
  bool visible, named;
} SymbolInfo;

SymbolInfo llvet_symbol_info(uint16_t symbol) {
  TSSymbolMetadata metadata = AT(ts_symbol_metadata, symbol);
  return (SymbolInfo){AT(ts_symbol_names, symbol), metadata.visible, metadata.named};
}
