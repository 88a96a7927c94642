//! Turns the fixes that rules propose into edits of the files that declare their objects.

mod declaration;
mod field_edits;
mod text_edits;

pub(crate) use declaration::{Declaration, DeclarationFinder};
pub(crate) use field_edits::{DeclaredObject, ResolvedFix, merge_edits};
pub(crate) use text_edits::plan_fixes;
