//! The input of every editor feature.

use mcpg_check::PROJECT_KEYS;
use mcpg_check::policy_test::TEST_FILE_KEYS;
use mcpg_policies::registry;
use mcpg_policies::settings::Setting;
use mcpg_schema::CrdRegistry;

use crate::outline::{Outline, find_document_range, parse_outline};

/// The text of a file or a pane, with what is needed to interpret it. The text need not be valid YAML.
#[derive(Clone, Copy)]
pub struct Document<'a> {
    pub text: &'a str,
    pub kind: DocumentKind,
    /// The schemas of manifests, and the kinds that settings can name.
    pub crds: &'a CrdRegistry,
    /// The settings that define the custom rules that a [`DocumentKind::PolicyTest`] can name.
    pub settings_text: Option<&'a str>,
}

/// The format of a [`Document`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DocumentKind {
    /// Any number of Kubernetes objects.
    Manifests,
    Settings,
    /// The project file, `.mcpg-policy.yaml`.
    Project,
    /// A `*.test.yaml` file.
    PolicyTest,
}

impl DocumentKind {
    /// Returns the top-level keys. Manifests have none, because theirs depend on the kind of each object.
    pub(crate) fn keys(self) -> &'static [&'static Setting] {
        match self {
            Self::Manifests => &[],
            Self::Settings => &registry::SETTINGS,
            Self::Project => &PROJECT_KEYS,
            Self::PolicyTest => &TEST_FILE_KEYS,
        }
    }
}

impl<'a> Document<'a> {
    /// Creates a document without `settings_text`.
    pub fn new(text: &'a str, kind: DocumentKind, crds: &'a CrdRegistry) -> Self {
        Document { text, kind, crds, settings_text: None }
    }

    /// Parses the YAML document that contains `offset`, with its cursor there.
    pub(crate) fn parse_at(&self, offset: usize) -> Outline<'a> {
        let offset = self.text.floor_char_boundary(offset);
        let byte_range = find_document_range(self.text, offset, self.kind == DocumentKind::Manifests);
        parse_outline(self.text, byte_range, Some(offset))
    }

    /// Returns the text that defines the custom rules, which is this document's if it is the settings.
    pub(crate) fn find_settings_text(&self) -> Option<&'a str> {
        if self.kind == DocumentKind::Settings { Some(self.text) } else { self.settings_text }
    }
}
