//! Ends a traversal at a repeated declaration, at a cycle, and at the limit on deployments.

use std::collections::BTreeMap;
use std::path::Path;

use super::index::{BOOTSTRAP_NAME, DeployedObject, ObjectKey};
use crate::sources::{FluxError, MAX_DEPLOYMENT_COUNT};

/// The Kustomizations and HelmReleases that a traversal has followed.
#[derive(Default)]
pub(super) struct VisitedOwners {
    declarations: BTreeMap<ObjectKey, Vec<DeployedObject>>,
    count: usize,
}

impl VisitedOwners {
    /// Returns whether `owner`, which deploys `directory`, is to be followed.
    ///
    /// `ancestors` are the owners through which it is deployed, innermost first, each with its directory.
    /// `root_directory` is the directory that the cluster starts at.
    pub(super) fn visit_owner(
        &mut self,
        owner: &DeployedObject,
        directory: &Path,
        ancestors: &[(&DeployedObject, &Path)],
        root_directory: &Path,
    ) -> Result<bool, FluxError> {
        let is_bootstrap = owner.name() == BOOTSTRAP_NAME && directory == root_directory;
        match ancestors.iter().position(|(_, ancestor_directory)| *ancestor_directory == directory) {
            // Flux manages the Kustomization that it is bootstrapped with through that Kustomization.
            Some(0) if ancestors[0].0.key() == owner.key() => Ok(false),
            _ if is_bootstrap && !ancestors.is_empty() => Ok(false),
            Some(position) => {
                let members = ancestors[..=position].iter().rev().map(|(ancestor, _)| *ancestor).chain([owner]);
                Err(FluxError::Cycle(members.map(|member| member.name().into()).collect()))
            }
            None if self.count > MAX_DEPLOYMENT_COUNT => Ok(false),
            None if self.count == MAX_DEPLOYMENT_COUNT => {
                self.count += 1;
                Err(FluxError::TooManyDeployments)
            }
            None => {
                let declarations = self.declarations.entry(owner.key()).or_default();
                let is_new = declarations.iter().all(|other| other.value().get("spec") != owner.value().get("spec"));
                declarations.extend(is_new.then(|| owner.clone()));
                self.count += usize::from(is_new);
                Ok(is_new)
            }
        }
    }
}
