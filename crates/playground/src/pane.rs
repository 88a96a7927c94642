//! The page's three editor panes.

use std::ops::{Index, IndexMut};

use serde::{Deserialize, Serialize};
use tsify::Tsify;

/// One of the page's editors.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "lowercase")]
pub enum Pane {
    Manifests,
    Cluster,
    Settings,
}

impl Pane {
    /// The name of the pane's source file, which identifies the pane in a source location.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Pane::Manifests => "manifests",
            Pane::Cluster => "cluster",
            Pane::Settings => "settings",
        }
    }

    pub(crate) fn from_name(name: &str) -> Option<Pane> {
        [Pane::Manifests, Pane::Cluster, Pane::Settings].into_iter().find(|pane| pane.name() == name)
    }
}

/// The text of each pane. Stored drafts contain this object, so its field names must not change.
#[derive(Default, Serialize, Tsify)]
pub struct PaneTexts {
    pub(crate) manifests: String,
    pub(crate) cluster: String,
    pub(crate) settings: String,
}

impl Index<Pane> for PaneTexts {
    type Output = String;

    fn index(&self, pane: Pane) -> &String {
        match pane {
            Pane::Manifests => &self.manifests,
            Pane::Cluster => &self.cluster,
            Pane::Settings => &self.settings,
        }
    }
}

impl IndexMut<Pane> for PaneTexts {
    fn index_mut(&mut self, pane: Pane) -> &mut String {
        match pane {
            Pane::Manifests => &mut self.manifests,
            Pane::Cluster => &mut self.cluster,
            Pane::Settings => &mut self.settings,
        }
    }
}
