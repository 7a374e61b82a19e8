//! What the parser needs to know about the generated tables, found once by name.

use std::ops::Range;
use std::sync::LazyLock;

use llvet_grammar::tables::{self, Action, Actions, COLUMNS, END, START, State, Symbol, column};
use llvet_grammar::{Lexer, Mode, Token};

use crate::Kind;

pub(crate) static GRAMMAR: LazyLock<Grammar> = LazyLock::new(Grammar::load);

pub(crate) struct Grammar {
    pub lexer: Lexer,
    pub actions: Actions,
    pub names: Vec<&'static str>,
    /// `None` for hidden rules, which leave no node.
    kinds: [Option<Kind>; COLUMNS],
    pub comment: Symbol,
    pub word: Symbol,
    pub open_brace: Symbol,
    pub function_body: Symbol,
    pub top_level: Context,
    pub body: Context,
    pub array: Context,
    /// Types that each follow a comma.
    pub types: Context,
}

/// A position where a list of statements starts: the module, a function's body, or a list of
/// values or types.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Context {
    pub state: State,
    /// A token that can only follow a whole statement here. Feeding it finishes the one before.
    pub sentinel: Symbol,
    /// The token that ends the list.
    pub closer: Symbol,
}

impl Grammar {
    fn load() -> Self {
        let (names, kinds): (Vec<_>, Vec<_>) =
            tables::symbols().map(|info| (info.name, info.visible.then(|| kind_of(&info)))).unzip();
        let symbol = |name: &str| {
            names.iter().position(|&other| other == name).expect("a name in the grammar") as Symbol
        };
        let actions = Actions::default();
        let after = |path: &[&str]| {
            path.iter().fold(START, |state, name| match actions.get(state, symbol(name)) {
                Action::Shift(next) => next,
                _ => unreachable!("the grammar accepts this path"),
            })
        };
        let body = after(&["define", "_signature", "{"]);
        let list = |path: &[&str], closer| Context {
            state: after(path),
            sentinel: symbol(closer),
            closer: symbol(closer),
        };
        Self {
            kinds: std::array::from_fn(|symbol| kinds.get(symbol).copied().flatten()),
            comment: symbol("comment"),
            word: tables::word(),
            open_brace: symbol("{"),
            function_body: symbol("function_body"),
            top_level: Context { state: START, sentinel: symbol("define"), closer: END },
            // An opcode would not do, as it may also follow `%x =`.
            body: Context { state: body, sentinel: symbol("uselistorder"), closer: symbol("}") },
            array: list(&["global_name", "=", "_mutability", "_value_type", "["], "]"),
            // Not a struct type, in which a nested `{` would look like the start of the list.
            types: list(&["local_name", "=", "type", "target", "(", "string"], ")"),
            lexer: Lexer::default(),
            actions,
            names,
        }
    }

    #[inline(always)]
    pub fn visible_kind(&self, symbol: Symbol) -> Option<Kind> {
        self.kinds[column(symbol)]
    }

    #[inline(always)]
    pub fn kind(&self, symbol: Symbol) -> Kind {
        self.visible_kind(symbol).unwrap_or(Kind::Error)
    }

    /// The next token that is not a comment.
    #[inline(always)]
    pub fn code_token(&self, text: &[u8], mut range: Range<u32>, mode: Mode) -> Token {
        loop {
            let token = self.lexer.next_token(text, range.clone(), mode);
            if token.symbol != self.comment {
                return token;
            }
            range.start = token.end;
        }
    }

    /// Whether the token is spelled like a word. Types are left out, as no word is spelled like one.
    pub fn is_keyword(&self, symbol: Symbol) -> bool {
        self.kind(symbol) == Kind::Keyword
    }

    pub fn shifts(&self, state: State, symbol: Symbol) -> bool {
        matches!(self.actions.get(state, symbol), Action::Shift(_))
    }

    #[inline(always)]
    pub fn after_reduction(&self, state: State, symbol: Symbol) -> State {
        match self.actions.get(state, symbol) {
            Action::Shift(next) => next,
            _ => unreachable!("an LR table has a move for each reduction"),
        }
    }
}

fn kind_of(symbol: &tables::SymbolInfo) -> Kind {
    if symbol.named {
        symbol.name.parse().expect("`Kind` has a variant for each named rule")
    } else if symbol.name.starts_with(char::is_alphabetic) {
        Kind::Keyword
    } else {
        Kind::Punctuation
    }
}
