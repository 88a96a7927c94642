//! Selects the errors and the notes whose text a tenant may read.

use std::collections::HashSet;

use super::redactor::{Owner, Redactor};
use crate::error::{InputError, InputErrorKind};
use crate::note::{NoteKind, Notes};

pub(super) struct DiagnosticFilter<'f> {
    pub(super) redactor: &'f Redactor,
    /// The names of the files in which every checked object belongs to the selected tenant.
    pub(super) own_files: HashSet<&'f str>,
}

impl DiagnosticFilter<'_> {
    /// Withholds the `errors` that are not known to be about the selected tenant alone.
    pub(super) fn filter_errors(&self, errors: &mut Vec<InputError>) {
        withhold_errors(errors, |error| {
            let text = error.to_string();
            let is_in_own_files = !error.locations.is_empty()
                && error.locations.iter().all(|location| self.own_files.contains(location.file.as_str()));
            !self.redactor.contains_alias(&text, Owner::Other)
                && (is_in_own_files || self.redactor.contains_alias(&text, Owner::Selected))
        });
        for name in errors.iter_mut().flat_map(|error| &mut error.clusters) {
            *name = self.redactor.redact_name(name).into();
        }
    }

    /// Returns `notes` with only the names of the selected tenant's inputs. The other inputs are counted, except those of
    /// another tenant that were checked.
    pub(super) fn filter_notes(&self, notes: &Notes) -> Notes {
        let mut filtered = Notes::default();
        for (kind, name) in notes.iter().flat_map(|note| note.iter_names().map(|name| (note.kind, name))) {
            let is_own = self.own_files.contains(name) || self.redactor.contains_alias(name, Owner::Selected);
            let quotes_error = matches!(kind, NoteKind::BaseError | NoteKind::UndeployedNotRendered);
            match (is_own, self.redactor.contains_alias(name, Owner::Other)) {
                (true, false) if !quotes_error => filtered.add_sanitized(kind, name.into()),
                (false, true) if !kind.is_unchecked() => {}
                _ => filtered.add_unnamed(kind, 1),
            }
        }
        filtered
    }
}

/// Replaces the `errors` that can name any tenant with one error that counts them. `is_own` decides for an error that is
/// about particular objects.
pub(super) fn withhold_errors(errors: &mut Vec<InputError>, is_own: impl Fn(&InputError) -> bool) {
    let is_withheld = |error: &mut InputError| match error.kind {
        InputErrorKind::Invocation(_)
        | InputErrorKind::NoObjects
        | InputErrorKind::NoTenants
        | InputErrorKind::KindNotInSnapshot { .. } => false,
        // An adapter's message can quote the output of a renderer.
        InputErrorKind::Other(_) => true,
        _ => !is_own(error),
    };
    let count = errors.extract_if(.., is_withheld).count();
    errors.extend((count > 0).then(|| InputError::new(InputErrorKind::Withheld { count })));
}
