//! Finds the document that a fix may edit.

use std::collections::HashMap;

use crate::document::DocumentAddress;
use crate::locate::Locator;
use crate::manifest::Manifest;
use crate::manifest_set::ManifestSet;
use crate::parse::{ParsedItem, parse_source};
use crate::source::{SourceFile, SourceOrigin};
use crate::unknown::CIPHERTEXT_PREFIX;

/// The text that an object is deployed from.
pub(crate) struct Declaration<'a> {
    pub(crate) file: &'a SourceFile,
    pub(crate) address: DocumentAddress,
}

/// Finds the editable declarations of the objects of one manifest set.
pub(crate) struct DeclarationFinder<'a, 'l> {
    manifests: &'a ManifestSet<'a>,
    locator: &'l Locator<'a>,
    /// Whether a file is editable, by the index of the source and the origin path of its objects.
    editable_files: HashMap<(usize, Option<&'a str>), bool>,
}

impl<'a, 'l> DeclarationFinder<'a, 'l> {
    pub(crate) fn new(manifests: &'a ManifestSet<'a>, locator: &'l Locator<'a>) -> Self {
        DeclarationFinder { manifests, locator, editable_files: HashMap::new() }
    }

    /// Returns `None` if no file declares `object`, or if that file may not be edited.
    pub(crate) fn find_declaration(&mut self, object: &'a Manifest<'a>) -> Option<Declaration<'a>> {
        let (manifests, source) = (self.manifests, self.manifests.get_source(object));
        let (file, is_rendered) = match &source.origin {
            SourceOrigin::Rendered(inputs) => (object.find_declaring_file(inputs)?.0, true),
            _ => (source, false),
        };
        let is_editable = *self.editable_files.entry(get_origin(object)).or_insert_with(|| {
            // The checksum of SOPS covers the whole file, including the values that are not encrypted.
            file.is_editable
                && !source.is_unrendered
                && !file.text().contains(CIPHERTEXT_PREFIX)
                && !(is_rendered && is_rendered_repeatedly(manifests, object, file))
        });
        if !is_editable || !object.is_authored() {
            return None;
        }
        let address = if is_rendered { self.locator.find_address(file, object)? } else { object.address.clone() };
        Some(Declaration { file, address })
    }
}

fn get_origin<'a>(object: &'a Manifest) -> (usize, Option<&'a str>) {
    (object.source_index, object.origin_path.as_deref())
}

/// Returns whether the kustomization of `object` includes its `file` more than once, through several overlays.
fn is_rendered_repeatedly(manifests: &ManifestSet, object: &Manifest, file: &SourceFile) -> bool {
    let declared_count = parse_source(file).iter().filter(|item| matches!(item, ParsedItem::Document(_))).count();
    let siblings = manifests.list_source_objects(object.source_index).iter();
    siblings.filter(|sibling| sibling.origin_path == object.origin_path).count() > declared_count
}
