//! The version and the names under which the modules are published.

pub(crate) const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The release time of [`VERSION`]. It replaces the time of the push, so that pushing again keeps each digest.
pub(crate) const RELEASE_TIME: &str = "2027-01-04T00:00:00Z";

/// Represents the user's registry in committed files. The top-level domain `.invalid` never resolves.
pub(crate) const REGISTRY_PLACEHOLDER: &str = "your-registry.invalid";

/// The name of the file from which Artifact Hub reads a package.
pub(crate) const PACKAGE_FILE_NAME: &str = "artifacthub-pkg.yml";

pub(crate) fn format_image_reference(registry: &str, module_name: &str) -> String {
    format!("{registry}/{module_name}:v{VERSION}")
}
