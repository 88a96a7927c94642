//! The state that the conversions of all formats share.

use mcpg_policies::settings::{SettingType, SettingsError, validate_type};

use crate::diagnostic::{Diagnostics, ImportError, ImportWarning, MAX_SETTINGS_BYTES};
use crate::field::Field;
use crate::item::PolicyItem;

/// Collects the items of the `policies` setting, and the diagnostics.
pub(crate) struct Converter<'a> {
    items: Vec<PolicyItem<'a>>,
    /// The size of `items` as JSON.
    byte_count: usize,
    pub(crate) diagnostics: Diagnostics,
}

impl<'a> Converter<'a> {
    pub(crate) fn new(diagnostics: Diagnostics) -> Self {
        Converter { items: Vec::new(), byte_count: 0, diagnostics }
    }

    /// Adds the item that `build_item` returns. After the settings exceed their size limit, it is not called.
    pub(crate) fn add_item(&mut self, build_item: impl FnOnce() -> PolicyItem<'a>) {
        if self.is_over_limit() {
            return;
        }
        let item = build_item();
        self.byte_count += item.value.json_len();
        if self.is_over_limit() {
            self.report_error(&item.definition, ImportError::SettingsTooLarge);
        } else {
            self.items.push(item);
        }
    }

    pub(crate) fn is_over_limit(&self) -> bool {
        self.byte_count > MAX_SETTINGS_BYTES
    }

    pub(crate) fn report_error(&mut self, field: &Field, error: ImportError) {
        self.diagnostics.errors.push(field.build_diagnostic(error));
    }

    pub(crate) fn report_warning(&mut self, field: &Field, warning: ImportWarning) {
        self.diagnostics.warnings.push(field.build_diagnostic(warning));
    }

    /// Reports the fields of `document` that do not have `expected_type`, and returns whether there are none.
    pub(crate) fn validate_document(&mut self, document: &Field, expected_type: &SettingType) -> bool {
        let Err(SettingsError(invalid_fields)) = validate_type(&document.document.value, expected_type) else {
            return true;
        };
        for invalid in invalid_fields {
            let field = document.get_descendant(invalid.path.segments());
            self.report_error(&field, ImportError::InvalidField(invalid.message));
        }
        false
    }

    /// Reports the first of `validations` that sets a `reason` other than the one of every denial.
    pub(crate) fn report_ignored_reason(&mut self, validations: &Field) {
        let mut reasons = validations.items().map(|validation| validation.get("reason"));
        if let Some(reason) = reasons.find(|reason| reason.as_str().is_some_and(|reason| reason != "Forbidden")) {
            self.report_warning(&reason, ImportWarning::IgnoredReason);
        }
    }

    pub(crate) fn finish(self) -> (Vec<PolicyItem<'a>>, Diagnostics) {
        (self.items, self.diagnostics)
    }
}
