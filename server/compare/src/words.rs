//! An entity as a flat list of tokens, in which each name has a role.
//!
//! Values and blocks that are numbered implicitly get a definition, as if LLVM had printed them.

use llvet_ir::parse_name_number;
use llvet_syntax::{Kind, Node};

use crate::debug_info::is_debug_node;
use crate::index::{ModuleIndex, slice_node};

const TERMINATORS: [&[u8]; 11] = [
    b"br",
    b"ret",
    b"switch",
    b"indirectbr",
    b"resume",
    b"unreachable",
    b"cleanupret",
    b"catchret",
    b"invoke",
    b"callbr",
    b"catchswitch",
];
const TERMINATORS_WITH_RESULT: [&[u8]; 3] = [b"invoke", b"callbr", b"catchswitch"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Text,
    LocalUse,
    LocalDefinition,
    Label,
    ImplicitValue(u32),
    ImplicitLabel(u32),
    /// The name of the entry with this id.
    Reference(u32),
    /// The block in a `blockaddress` of the function with this id.
    BlockOf(u32),
}

#[derive(Clone, Copy)]
pub(crate) struct Word<'a> {
    pub text: &'a [u8],
    pub role: Role,
    pub separator: Separator,
}

/// The whitespace before a word.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Separator {
    None,
    Space,
    Line,
    BlankLine,
    Statement,
    Continuation,
}

impl Separator {
    pub fn as_bytes(self) -> &'static [u8] {
        match self {
            Self::None => b"",
            Self::Space => b" ",
            Self::Line => b"\n",
            Self::BlankLine => b"\n\n",
            Self::Statement => b"\n  ",
            Self::Continuation => b"\n    ",
        }
    }
}

/// The words of all definitions of the symbol of entry `id`.
pub(crate) fn list_words<'a>(
    index: &ModuleIndex<'a>,
    id: usize,
    keeps_debug_info: bool,
) -> Vec<Word<'a>> {
    let mut words = Vec::with_capacity(index.entries[id].range.len().min(1 << 20) / 4);
    for &id in index.list_redefinitions(id).iter() {
        let tree = index.parse_entry(id);
        let mut walker = Walker {
            index,
            source: index.get_text(id),
            keeps_debug_info,
            is_declaration: index.entries[id].kind == Kind::FunctionDeclaration,
            words: &mut words,
            separator: Some(Separator::Line),
            is_in_body: false,
            next_number: 0,
            block_count: 0,
            is_block_open: false,
        };
        walker.visit_children(tree.root());
    }
    words
}

struct Walker<'a, 'b> {
    index: &'b ModuleIndex<'a>,
    source: &'a [u8],
    keeps_debug_info: bool,
    is_declaration: bool,
    words: &'b mut Vec<Word<'a>>,
    /// Replaces the source's whitespace before the next word.
    separator: Option<Separator>,
    is_in_body: bool,
    /// The number of the next unnamed value or block.
    next_number: u32,
    block_count: usize,
    is_block_open: bool,
}

impl<'a> Walker<'a, '_> {
    /// Skips ignored children, each with one adjacent comma.
    fn visit_children(&mut self, node: Node) {
        let (mut pending_comma, mut skips_comma) = (None, false);
        for child in node.children() {
            if child.kind() == Kind::Punctuation && child.text() == b"," {
                let comma = (!std::mem::take(&mut skips_comma)).then_some(child);
                if let Some(previous) = std::mem::replace(&mut pending_comma, comma) {
                    self.push_token(previous, Role::Text);
                }
            } else if self.is_ignored(child, node.kind()) {
                skips_comma = pending_comma.take().is_none() && node.kind() == Kind::MetadataTuple;
            } else {
                if let Some(comma) = pending_comma.take() {
                    self.push_token(comma, Role::Text);
                }
                self.visit(child, node);
            }
        }
    }

    fn is_ignored(&self, node: Node, parent: Kind) -> bool {
        match node.kind() {
            Kind::UseListOrder => true,
            Kind::LocalName => self.is_declaration && parent == Kind::Parameter,
            _ => !self.keeps_debug_info && is_debug_node(self.index, node, parent, self.source),
        }
    }

    fn visit(&mut self, node: Node, parent: Node) {
        let is_statement = parent.kind() == Kind::FunctionBody;
        match node.kind() {
            Kind::Label if is_statement => {
                self.open_block();
                self.count_definition(node.text().strip_suffix(b":").unwrap_or_default());
                return self.push_token(node, Role::Label);
            }
            Kind::Punctuation if is_statement => {
                self.is_in_body = node.text() == b"{";
                self.separator =
                    Some(if self.is_in_body { Separator::Space } else { Separator::Line });
            }
            _ if is_statement => self.start_statement(node),
            _ => {}
        }
        if node.is_leaf() {
            let role = self.find_role(node, parent);
            return self.push_token(node, role);
        }
        self.visit_children(node);
        if node.kind() == Kind::Parameter
            && !self.is_declaration
            && !has_child(node, Kind::LocalName)
        {
            self.separator = Some(Separator::Space);
            self.push_implicit(Role::ImplicitValue);
        }
    }

    fn find_role(&mut self, token: Node, parent: Node) -> Role {
        let resolve = |node: Node| {
            let id = self.index.resolve(node.kind(), parent.kind(), slice_node(node, self.source));
            id.map(|id| id as u32)
        };
        match (token.kind(), parent.kind()) {
            (Kind::LocalName, Kind::Result | Kind::Parameter) => {
                self.count_definition(&token.text()[1..]);
                Role::LocalDefinition
            }
            (Kind::LocalName, Kind::BlockAddress) => {
                parent.children().find_map(resolve).map_or(Role::Text, Role::BlockOf)
            }
            (Kind::LocalName, Kind::NamedType | Kind::TypeDefinition) => {
                resolve(token).map_or(Role::Text, Role::Reference)
            }
            (Kind::LocalName, _) => Role::LocalUse,
            _ => resolve(token).map_or(Role::Text, Role::Reference),
        }
    }

    fn open_block(&mut self) {
        let separator = if self.block_count == 0 { Separator::Line } else { Separator::BlankLine };
        (self.separator, self.is_block_open) = (Some(separator), true);
        self.block_count += 1;
    }

    fn start_statement(&mut self, statement: Node) {
        if !self.is_block_open {
            self.open_block();
            self.push_implicit(Role::ImplicitLabel);
        }
        self.separator = Some(Separator::Statement);
        if statement.kind() != Kind::Instruction {
            return;
        }
        let opcode = statement.children().find(|it| it.kind() == Kind::Keyword);
        let opcode = opcode.map_or(&b""[..], Node::text);
        self.is_block_open = !TERMINATORS.contains(&opcode);
        if !has_child(statement, Kind::Result) && has_result(statement, opcode) {
            self.push_implicit(Role::ImplicitValue);
            self.words.push(Word { text: b"=", role: Role::Text, separator: Separator::Space });
            self.separator = Some(Separator::Space);
        }
    }

    fn count_definition(&mut self, name: &[u8]) {
        if let Some(number) = parse_name_number(name) {
            self.next_number = number.saturating_add(1);
        }
    }

    fn push_implicit(&mut self, create_role: fn(u32) -> Role) {
        let separator = self.separator.take().unwrap_or(Separator::Space);
        self.words.push(Word { text: b"", role: create_role(self.next_number), separator });
        self.next_number = self.next_number.saturating_add(1);
    }

    fn push_token(&mut self, token: Node, role: Role) {
        let before = &self.source[..token.range().start as usize];
        let separator = self.separator.take().unwrap_or_else(|| {
            let blanks = before.iter().rev().take_while(|byte| matches!(byte, b' ' | b'\t'));
            let rest = &before[..before.len() - blanks.count()];
            match rest.last() {
                Some(b'\n') if self.is_in_body => Separator::Continuation,
                Some(b'\n') => Separator::Space,
                _ if rest.len() < before.len() => Separator::Space,
                _ => Separator::None,
            }
        });
        self.words.push(Word { text: slice_node(token, self.source), role, separator });
    }
}

fn has_child(node: Node, kind: Kind) -> bool {
    node.children().any(|child| child.kind() == kind)
}

fn has_result(instruction: Node, opcode: &[u8]) -> bool {
    if has_child(instruction, Kind::Arguments) {
        let mut ty = instruction.children().find(|child| child.kind().is_type());
        if ty.is_some_and(|ty| ty.kind() == Kind::FunctionType) {
            ty = ty.and_then(|ty| ty.children().next());
        }
        return ty.is_some_and(|ty| ty.kind() != Kind::VoidType);
    }
    !matches!(opcode, b"store" | b"fence")
        && (!TERMINATORS.contains(&opcode) || TERMINATORS_WITH_RESULT.contains(&opcode))
}
