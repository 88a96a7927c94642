//! Builds an [`Outline`] from the tokens of each line.

use std::ops::Range;

use super::lexer::{Lexer, Scalar, Token, TokenKind};
use super::tree::{NodeData, Outline};

const ROOT_INDEX: usize = 0;

/// Parses the document in `byte_range` of `text`. `cursor` is a byte offset in `text`.
pub(crate) fn parse_outline(text: &str, byte_range: Range<usize>, cursor: Option<usize>) -> Outline<'_> {
    let root =
        NodeData { scalar: None, parent_index: ROOT_INDEX, column: 0, is_in_flow: false, is_inline_value: false };
    let mut parser = Parser {
        outline: Outline { text, nodes: vec![root], cursor_index: None },
        cursor,
        open_blocks: Vec::new(),
        open_flows: Vec::new(),
        is_in_block_scalar: false,
    };
    let document = text[byte_range.clone()].trim_start_matches('\u{feff}');
    let mut line_start = byte_range.end - document.len();
    for line in document.split('\n') {
        parser.parse_line(line_start..line_start + line.trim_end_matches('\r').len());
        line_start += line.len() + 1;
    }
    parser.outline
}

struct Parser<'a> {
    outline: Outline<'a>,
    cursor: Option<usize>,
    /// The nodes in block style that can receive more children, outermost first.
    open_blocks: Vec<OpenBlock>,
    /// The collections whose closing bracket is still to come, outermost first.
    open_flows: Vec<OpenFlow>,
    is_in_block_scalar: bool,
}

struct OpenBlock {
    node_index: usize,
    /// A token at or before this column closes the node.
    column: usize,
    is_item: bool,
}

struct OpenFlow {
    /// The node whose value is the collection.
    owner_index: usize,
    is_sequence: bool,
    /// The key or the item since the last comma, which receives the next value.
    entry_index: Option<usize>,
}

impl Parser<'_> {
    fn parse_line(&mut self, line_range: Range<usize>) {
        let mut lexer = Lexer::new(self.outline.text, line_range.clone(), self.cursor);
        if self.is_in_block_scalar || self.is_in_flow() {
            let Some(first_token) = lexer.clone().next_token(self.is_in_flow()) else { return };
            self.end_value_at_dedent(&first_token);
        }
        // The nesting of a line with a tab in its indentation is unknown.
        let has_tab = self.outline.text[line_range].trim_start_matches(' ').starts_with('\t');
        if has_tab && !self.is_in_flow() {
            return;
        }
        let mut is_line_start = true;
        while !self.is_in_block_scalar
            && let Some(token) = lexer.next_token(self.is_in_flow())
        {
            match self.is_in_flow() {
                true => self.add_flow_token(token, is_line_start),
                false => self.add_block_token(token, is_line_start),
            }
            is_line_start = false;
        }
    }

    /// Ends a block scalar or an unclosed bracket, if `first_token` is not indented below its key or its item.
    fn end_value_at_dedent(&mut self, first_token: &Token) {
        let is_bracket = matches!(first_token.kind, TokenKind::OpenBracket { .. } | TokenKind::CloseBracket);
        let is_dedented = self.open_blocks.last().is_some_and(|block| first_token.column <= block.column);
        if is_dedented && !(is_bracket && self.is_in_flow()) {
            self.is_in_block_scalar = false;
            self.open_flows.clear();
        }
    }

    fn add_block_token(&mut self, Token { kind, column }: Token, is_line_start: bool) {
        // The items of a sequence can be in the column of its key.
        let is_item = matches!(kind, TokenKind::Dash);
        let is_closed =
            |block: &mut OpenBlock| block.column > column || (block.column == column && (block.is_item || !is_item));
        while self.open_blocks.pop_if(is_closed).is_some() {}

        let parent_index = self.open_blocks.last().map_or(ROOT_INDEX, |block| block.node_index);
        let is_inline_value = !is_line_start && self.outline.nodes[parent_index].scalar.is_some();
        let scalar = match kind {
            TokenKind::Dash => None,
            TokenKind::Scalar(scalar) => Some(scalar),
            TokenKind::BlockScalarHeader => return self.is_in_block_scalar = true,
            TokenKind::OpenBracket { is_sequence } => return self.open_flow(parent_index, is_sequence),
            TokenKind::CloseBracket | TokenKind::Comma => return,
        };
        let node_index = self.add_node(parent_index, scalar, column, is_inline_value);
        if is_inline_value {
            self.align_with_first_sibling();
        } else {
            // A scalar without a colon is opened too, because it can be a key that lacks one.
            self.open_blocks.push(OpenBlock { node_index, column, is_item });
        }
    }

    /// Keeps the innermost key, which has its value, from containing its siblings if it is indented less than they are.
    fn align_with_first_sibling(&mut self) {
        if let Some(block) = self.open_blocks.last_mut() {
            let nodes = &self.outline.nodes;
            let first_sibling = &nodes[nodes[block.node_index].parent_index + 1];
            block.column = block.column.max(first_sibling.column);
        }
    }

    fn add_flow_token(&mut self, Token { kind, column }: Token, is_line_start: bool) {
        match kind {
            TokenKind::Scalar(scalar) => {
                let is_key = scalar.has_colon;
                let parent_index = self.enter_flow_entry(column, is_key, is_line_start);
                let is_inline_value = self.open_flows.last().is_some_and(|flow| flow.owner_index != parent_index)
                    && self.outline.nodes[parent_index].scalar.is_some();
                let node_index = self.add_node(parent_index, Some(scalar), column, is_inline_value);
                if is_key {
                    self.set_flow_entry(Some(node_index));
                }
            }
            TokenKind::OpenBracket { is_sequence } => {
                let owner_index = self.enter_flow_entry(column, false, is_line_start);
                self.open_flow(owner_index, is_sequence);
            }
            TokenKind::CloseBracket => _ = self.open_flows.pop(),
            TokenKind::Comma => self.set_flow_entry(None),
            TokenKind::Dash | TokenKind::BlockScalarHeader => {}
        }
    }

    /// Returns the parent of the next node in the innermost flow collection. In a sequence, a new item is added for it.
    fn enter_flow_entry(&mut self, column: usize, is_key: bool, is_line_start: bool) -> usize {
        let Some(&OpenFlow { owner_index, is_sequence, entry_index }) = self.open_flows.last() else {
            return ROOT_INDEX;
        };
        let lacks_comma = |entry_index: &usize| {
            let has_value = self.outline.nodes.len() > entry_index + 1;
            (is_key && !is_sequence) || (has_value && is_line_start)
        };
        if let Some(entry_index) = entry_index.filter(|entry_index| !lacks_comma(entry_index)) {
            return entry_index;
        }
        let item_index = is_sequence.then(|| self.add_node(owner_index, None, column, false));
        self.set_flow_entry(item_index);
        item_index.unwrap_or(owner_index)
    }

    fn open_flow(&mut self, owner_index: usize, is_sequence: bool) {
        self.open_flows.push(OpenFlow { owner_index, is_sequence, entry_index: None });
    }

    fn set_flow_entry(&mut self, entry_index: Option<usize>) {
        if let Some(flow) = self.open_flows.last_mut() {
            flow.entry_index = entry_index;
        }
    }

    /// Adds a scalar, or an item if `scalar` is `None`, and returns its index.
    fn add_node(&mut self, parent_index: usize, scalar: Option<Scalar>, column: usize, is_inline_value: bool) -> usize {
        let index = self.outline.nodes.len();
        if let (Some(Scalar { span, .. }), Some(cursor)) = (&scalar, self.cursor)
            && (span.start..=span.end).contains(&cursor)
        {
            self.outline.cursor_index = Some(index);
        }
        let is_in_flow = self.is_in_flow();
        self.outline.nodes.push(NodeData { scalar, parent_index, column, is_in_flow, is_inline_value });
        index
    }

    fn is_in_flow(&self) -> bool {
        !self.open_flows.is_empty()
    }
}
