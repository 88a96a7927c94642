//! The tree of an outline. It is stored in one vector, so no depth of nesting can overflow the stack.

use std::iter;

use super::lexer::Scalar;

/// The keys, items and scalar values of one YAML document. A value is the child of its key or its item.
pub(crate) struct Outline<'a> {
    pub(super) text: &'a str,
    /// In document order, so the descendants of a node directly follow it. The first is the root.
    pub(super) nodes: Vec<NodeData>,
    /// The index of the scalar at the cursor.
    pub(super) cursor_index: Option<usize>,
}

pub(super) struct NodeData {
    /// `None` for the root and for an item of a sequence.
    pub(super) scalar: Option<Scalar>,
    /// The root is its own parent.
    pub(super) parent_index: usize,
    pub(super) column: usize,
    pub(super) is_in_flow: bool,
    /// Whether it directly follows the colon of its key, where no other key can start.
    pub(super) is_inline_value: bool,
}

/// The root of an [`Outline`], an item of a sequence, or a scalar.
#[derive(Clone, Copy)]
pub(crate) struct Node<'a> {
    outline: &'a Outline<'a>,
    index: usize,
}

impl Outline<'_> {
    pub(crate) fn root(&self) -> Node<'_> {
        Node { outline: self, index: 0 }
    }

    /// Returns the key or the value at the cursor, and its scalar. Returns `None` if none can be there.
    pub(crate) fn find_cursor(&self) -> Option<(Node<'_>, &Scalar)> {
        let node = Node { outline: self, index: self.cursor_index? };
        Some((node, node.scalar()?))
    }

    /// Returns whether the document starts like JSON, in which every string needs quotes.
    pub(crate) fn is_json(&self) -> bool {
        let first_key =
            self.nodes.iter().find_map(|node| Some((node, node.scalar.as_ref().filter(|key| key.has_colon)?)));
        first_key.is_some_and(|(node, key)| node.is_in_flow && key.quote == Some('"'))
    }
}

impl<'a> Node<'a> {
    /// Returns the text of a scalar without its quotes, or `None` for the root and for an item. Escape sequences are
    /// not decoded.
    pub(crate) fn text(self) -> Option<&'a str> {
        Some(&self.outline.text[self.scalar()?.content_span.clone()])
    }

    pub(crate) fn is_in_flow(self) -> bool {
        self.data().is_in_flow
    }

    pub(crate) fn is_inline_value(self) -> bool {
        self.data().is_inline_value
    }

    pub(crate) fn parent(self) -> Option<Self> {
        (self.index > 0).then(|| Node { index: self.data().parent_index, ..self })
    }

    /// Returns the parent, its parent, and so on up to the root.
    pub(crate) fn ancestors(self) -> impl Iterator<Item = Self> {
        iter::successors(self.parent(), |node| node.parent())
    }

    /// Returns the other children of the parent.
    pub(crate) fn siblings(self) -> impl Iterator<Item = Self> {
        self.parent().into_iter().flat_map(Node::children).filter(move |node| node.index != self.index)
    }

    pub(crate) fn is_item(self) -> bool {
        self.index > 0 && self.scalar().is_none()
    }

    /// Returns the text of a scalar that a colon follows.
    pub(crate) fn as_key(self) -> Option<&'a str> {
        self.text().filter(|_| self.scalar().is_some_and(|scalar| scalar.has_colon))
    }

    /// Returns the items of the sequence at `key` in the mapping below this node.
    pub(crate) fn get_items(self, key: &str) -> impl Iterator<Item = Self> + use<'a> {
        self.get(key).into_iter().flat_map(Node::children).filter(|node| node.is_item())
    }

    /// Returns the scalar value at `key` in the mapping below this node, unless it is empty.
    pub(crate) fn get_str(self, key: &str) -> Option<&'a str> {
        let value = self.get(key)?.children().next().filter(|node| node.as_key().is_none())?;
        value.text().filter(|text| !text.is_empty())
    }

    fn get(self, key: &str) -> Option<Self> {
        self.children().find(|node| node.as_key() == Some(key))
    }

    fn children(self) -> impl Iterator<Item = Self> {
        let following_nodes = (self.index + 1..self.outline.nodes.len()).map(move |index| Node { index, ..self });
        let descendants = following_nodes.take_while(move |node| node.data().parent_index >= self.index);
        descendants.filter(move |node| node.data().parent_index == self.index)
    }

    fn scalar(self) -> Option<&'a Scalar> {
        self.data().scalar.as_ref()
    }

    fn data(self) -> &'a NodeData {
        &self.outline.nodes[self.index]
    }
}
