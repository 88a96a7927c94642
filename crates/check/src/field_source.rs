//! Finds the text that sets a field of an object, for callers that follow references.

use mcpg_policies::value::FieldPath;

use crate::locate::Locator;
use crate::location::SourceLocation;
use crate::manifest::Manifest;
use crate::manifest_set::ManifestSet;
use crate::source::SourceFile;

/// Returns the location of the field at `path` in `object`, which must belong to `manifests`.
pub fn locate_field(manifests: &ManifestSet, object: &Manifest, path: &FieldPath) -> Option<SourceLocation> {
    Locator::default().with_field(manifests.get_source(object), object, path, SourceFile::locate_range)
}

/// Returns the location of the name of `object` in the document that declares it, and not in a patch.
pub fn locate_object(manifests: &ManifestSet, object: &Manifest) -> Option<SourceLocation> {
    Locator::default().locate_object(manifests.get_source(object), object)
}

/// Returns the string at `path` in `object` as an [embedded](SourceFile::embed) file, or `None` if no file declares it.
pub fn extract_embedded_text(manifests: &ManifestSet, object: &Manifest, path: &FieldPath) -> Option<SourceFile> {
    let text = object.value.find_path(path.segments())?.as_str()?;
    let embed_text = |host: &SourceFile, byte_range| SourceFile::embed(host, byte_range, text);
    Locator::default().with_field(manifests.get_source(object), object, path, embed_text)
}
