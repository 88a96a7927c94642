//! Limits that bound the stack and memory use of the parser.

/// The maximum nesting depth of lists and mappings in a document, with aliases expanded.
pub const MAX_NESTING: usize = 128;
/// The maximum total size of a document's expanded aliases, as a multiple of the size of its text.
pub const MAX_ALIAS_GROWTH: usize = 100;
/// The maximum total size of a document's expanded aliases, in bytes.
pub const MAX_ALIAS_BYTES: usize = 16 << 20;
