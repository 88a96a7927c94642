//! The objects of a set of source files.

use std::borrow::Cow;
use std::collections::HashSet;
use std::sync::{Arc, LazyLock};

use mcpg_policies::GroupVersionKind;
use mcpg_policies::value::{FieldPath, Value};
use mcpg_schema::{Crd, CrdRegistry};

use crate::declared_crds::add_declared_crds;
use crate::document::{Document, Representation};
use crate::error::{InputError, InputErrorKind};
use crate::flux::apply_common_metadata;
use crate::manifest::Manifest;
use crate::namespace::resolve_namespace;
use crate::note::{NoteKind, Notes};
use crate::parallel;
use crate::parse::{ParsedItem, parse_source};
use crate::resources::{find_indexed_resource, find_registered_resource};
use crate::snapshot_format::ExportedKinds;
use crate::source::{Deployment, KustomizeInput, SourceFile, SourceOrigin};
use crate::unknown::CIPHERTEXT_PREFIX;

/// How the file starts that Git checks out in place of one that Git LFS stores.
pub const GIT_LFS_POINTER_PREFIX: &str = "version https://git-lfs.github.com/spec/";

/// The objects of a set of source files, of any kind, in source order.
#[derive(Clone, Debug, Default)]
pub struct ManifestSet<'a> {
    pub(crate) sources: Cow<'a, [SourceFile]>,
    pub(crate) objects: Vec<Manifest<'a>>,
    /// The documents that lack an `apiVersion` or a `kind`, in a [file of manifests](is_manifest_file).
    pub(crate) incomplete_objects: Vec<Manifest<'a>>,
    pub(crate) crds: CrdRegistry,
    /// The errors of the documents that could not be parsed.
    pub errors: Vec<InputError>,
    pub(crate) notes: Notes,
    /// The kinds of the snapshots among the sources. `None` if no snapshot records them.
    pub(crate) exported_kinds: Option<ExportedKinds>,
    /// The number of documents that are not objects.
    pub(crate) skipped_count: usize,
    pub(crate) update_state: UpdateState,
}

/// What [`ManifestSet::update`] keeps for its next call.
#[derive(Clone, Debug, Default)]
pub(crate) struct UpdateState {
    /// The result of parsing each source, without the objects that the set has.
    pub(crate) parts: Vec<ManifestSet<'static>>,
    /// Each CRD that an object declares, with that object.
    pub(crate) declared_crds: Vec<(Value<'static>, Arc<Crd>)>,
    pub(crate) default_namespace: Option<String>,
}

impl<'a> ManifestSet<'a> {
    /// Parses `sources`, and applies `crds` to their objects. A CRD among the objects replaces that of its kind.
    ///
    /// A namespaced object without a namespace gets `default_namespace`, or `default` if that is `None`.
    pub fn parse(sources: &'a [SourceFile], crds: &CrdRegistry, default_namespace: Option<&str>) -> Self {
        Self::from_items(sources, parallel::map(sources.iter().collect(), parse_source), crds, default_namespace)
    }

    /// Returns a set without sources.
    pub(crate) fn empty() -> &'a Self {
        static EMPTY: LazyLock<ManifestSet> = LazyLock::new(ManifestSet::default);
        &EMPTY
    }

    /// Like [`parse`](Self::parse), with the parsed items of each of `sources`.
    pub(crate) fn from_items(
        sources: &'a [SourceFile],
        items_by_source: Vec<Vec<ParsedItem<'a>>>,
        crds: &CrdRegistry,
        default_namespace: Option<&str>,
    ) -> Self {
        let mut manifests = Self::from_unprepared_items(sources, items_by_source);
        let build_crd = |definition: &Value| Crd::from_object(definition).map(Arc::new);
        manifests.crds = add_declared_crds(crds, manifests.objects.iter(), &mut manifests.notes, build_crd);
        manifests.prepare_objects(default_namespace);
        manifests.objects.retain(|object| !is_excluded(object, &sources[object.source_index]));
        manifests
    }

    /// Returns a set without CRDs, whose objects are as they are written.
    pub(crate) fn from_unprepared_items(sources: &'a [SourceFile], items_by_source: Vec<Vec<ParsedItem<'a>>>) -> Self {
        let mut manifests = ManifestSet { sources: sources.into(), ..ManifestSet::default() };
        manifests.objects.reserve(items_by_source.iter().map(Vec::len).sum());
        for (source_index, items) in items_by_source.into_iter().enumerate() {
            manifests.add_items(source_index, items);
        }
        manifests
    }

    /// Calls [`prepare_object`] for each object, with the CRDs of this set.
    pub(crate) fn prepare_objects(&mut self, default_namespace: Option<&str>) {
        let (sources, crds) = (&self.sources, &self.crds);
        parallel::for_each(&mut self.objects, |object| {
            prepare_object(object, &sources[object.source_index], crds, default_namespace);
        });
    }

    /// Parses the documents of `sources` that [`parse`](Self::parse) skips because they have no `apiVersion` and no
    /// `kind`. The set has no errors, because `parse` reports them.
    pub fn parse_untyped(sources: &'a [SourceFile]) -> Self {
        let parse_documents = |(source_index, source)| {
            parse_source(source).into_iter().filter_map(move |item| match item {
                ParsedItem::Document(document) if !document.has_type_field() => {
                    Some(Manifest::new(document, source_index))
                }
                _ => None,
            })
        };
        let objects = sources.iter().enumerate().flat_map(parse_documents).collect();
        ManifestSet { sources: sources.into(), objects, ..ManifestSet::default() }
    }

    /// Returns a set that does not borrow its sources, so that it can be cached.
    pub fn into_owned(self) -> ManifestSet<'static> {
        let [objects, incomplete_objects] = [self.objects, self.incomplete_objects]
            .map(|objects| objects.into_iter().map(Manifest::into_owned).collect());
        ManifestSet {
            sources: self.sources.into_owned().into(),
            objects,
            incomplete_objects,
            crds: self.crds,
            errors: self.errors,
            notes: self.notes,
            exported_kinds: self.exported_kinds,
            skipped_count: self.skipped_count,
            update_state: self.update_state,
        }
    }

    /// Returns the stored objects for a check of `checked`, which none of `clusters` deploys.
    ///
    /// They are those of `context`, and then each object of `clusters` that a rule can look up, unless `checked` or an
    /// earlier object has the same reference.
    pub fn merge_lookup_targets(checked: &ManifestSet, context: Option<&Self>, clusters: &[&Self]) -> Self {
        let mut merged = context.cloned().unwrap_or_default();
        let known_objects = checked.objects.iter().chain(context.into_iter().flat_map(|set| &set.objects));
        let mut references: HashSet<_> = known_objects.map(Manifest::object_ref).collect();
        for cluster in clusters {
            let source_offset = merged.sources.len();
            merged.sources.to_mut().extend_from_slice(&cluster.sources);
            let is_target = |gvk| find_registered_resource(&gvk).or_else(|| find_indexed_resource(&gvk)).is_some();
            for object in cluster.objects.iter().filter(|object| is_target(object.gvk())) {
                if references.insert(object.object_ref()) {
                    merged
                        .objects
                        .push(Manifest { source_index: source_offset + object.source_index, ..object.clone() });
                }
            }
        }
        merged
    }

    pub fn objects(&self) -> &[Manifest<'a>] {
        &self.objects
    }

    pub(crate) fn incomplete_objects(&self) -> &[Manifest<'a>] {
        &self.incomplete_objects
    }

    /// Returns the notes on the sources that were skipped.
    pub fn notes(&self) -> &Notes {
        &self.notes
    }

    /// Returns the CRDs that were applied, including those among the objects.
    pub fn crds(&self) -> &CrdRegistry {
        &self.crds
    }

    /// Adds an error for each source without any object that `is_required` selects, or that is a Git LFS pointer.
    pub fn reject_empty_context(&mut self, is_required: impl Fn(&SourceFile) -> bool) {
        let used_indexes: HashSet<_> = self.objects.iter().map(|object| object.source_index).collect();
        let is_rejected = |(index, source): &(usize, &SourceFile)| {
            !used_indexes.contains(index) && (is_required(source) || source.text().starts_with(GIT_LFS_POINTER_PREFIX))
        };
        let build_error = |(_, source): (_, &SourceFile)| {
            let kind = InputErrorKind::EmptyContext { file_name: source.name.clone() };
            InputError::new(kind).with_locations([source.locate_offset(0)])
        };
        self.errors.extend(self.sources.iter().enumerate().filter(is_rejected).map(build_error));
    }

    /// Returns whether `object` is one of this set's own objects, and not merely equal to one.
    pub(crate) fn contains(&self, object: &Manifest) -> bool {
        self.objects.element_offset(object).is_some()
    }

    /// Returns the kinds that the snapshots in this set have. Returns `None` if no snapshot records them, or if the set
    /// also has the objects of a live cluster.
    pub(crate) fn get_exported_kinds(&self) -> Option<&ExportedKinds> {
        let has_live_objects = || self.sources.iter().any(|source| matches!(source.origin, SourceOrigin::ApiServer));
        self.exported_kinds.as_ref().filter(|_| !has_live_objects())
    }

    pub(crate) fn sources(&self) -> &[SourceFile] {
        &self.sources
    }

    /// Returns the objects of the source at `source_index`.
    pub(crate) fn list_source_objects(&self, source_index: usize) -> &[Manifest<'a>] {
        let start = self.objects.partition_point(|object| object.source_index < source_index);
        &self.objects[start..self.objects.partition_point(|object| object.source_index <= source_index)]
    }

    /// Returns the manifest that this set would have in place of `object` if its document were parsed to `value`.
    pub(crate) fn build_replacement<'v>(&self, object: &Manifest, mut value: Value<'v>) -> Manifest<'v> {
        // An item of a typed list has the type of that list.
        for key in ["apiVersion", "kind"] {
            if let (None, Some(inherited)) = (value.get(key), object.value.get(key)) {
                value.set(&FieldPath::from_dotted(key), inherited.to_static());
            }
        }
        let mut replacement = Manifest::new(Document::new(value, 0..0), object.source_index);
        replacement.address = object.address.clone();
        prepare_object(&mut replacement, self.get_source(object), &self.crds, object.object_ref().namespace);
        replacement
    }

    /// Returns the name of the file that declares `object`, or `None` if a kustomization generates it.
    pub(crate) fn find_file_name(&self, object: &Manifest) -> Option<&str> {
        let source = self.get_source(object);
        match &source.origin {
            SourceOrigin::Rendered(inputs) => object.find_declaring_file(inputs).map(|(file, _)| file.name.as_str()),
            _ => Some(&source.name),
        }
    }

    /// Returns the file of `object`, which must belong to this set.
    pub fn get_source(&self, object: &Manifest) -> &SourceFile {
        &self.sources[object.source_index]
    }

    /// Returns why kubectl rejects the text of `object`, such as a duplicate key. `object` must belong to this set.
    pub fn get_strict_error(&self, object: &Manifest) -> Option<InputError> {
        Some(self.get_source(object).locate_parse_error(object.strict_error.as_deref()?.clone()))
    }

    fn add_items(&mut self, source_index: usize, items: Vec<ParsedItem<'a>>) {
        let source = &self.sources[source_index];
        if items.iter().any(|item| matches!(item, ParsedItem::Template)) {
            self.notes.add(NoteKind::Template, &source.name);
        }
        let mut resource_key_errors = find_resource_key_errors(source);
        let is_manifest_file = is_manifest_file(source, &items);
        for item in items {
            match item {
                ParsedItem::Document(document) if is_manifest_file && document.is_incomplete() => {
                    self.incomplete_objects.push(Manifest::new(document, source_index));
                    self.skipped_count += 1;
                }
                ParsedItem::Document(mut document) if document.has_type_field() => {
                    if matches!(source.origin, SourceOrigin::ApiServer) {
                        document.representation = Representation::Stored;
                    }
                    let mut object = Manifest::new(document, source_index);
                    object.listed_resource = source.listed_resource.clone();
                    match object.decode_markers() {
                        Ok(()) => self.objects.push(object),
                        Err(path) => {
                            let error = InputError::new(InputErrorKind::InvalidSnapshotMarker { path });
                            self.errors
                                .push(error.with_locations([source.locate_offset(object.address.byte_range.start)]));
                        }
                    }
                }
                ParsedItem::ExportedKinds(kinds) => self.exported_kinds.get_or_insert_default().0.extend(kinds.0),
                ParsedItem::Error(error) => self.errors.push(source.locate_parse_error(error)),
                ParsedItem::UnsupportedSnapshot { version, offset } => {
                    let error = InputError::new(InputErrorKind::UnsupportedSnapshotVersion { version });
                    self.errors.push(error.with_locations([source.locate_offset(offset)]));
                }
                ParsedItem::MisspelledKey { key, expected, offset } => {
                    let error = resource_key_errors.next();
                    self.errors.push(error.unwrap_or_else(|| build_key_error(source, key, expected, offset)));
                }
                ParsedItem::Document(_) | ParsedItem::Template | ParsedItem::Unrelated => self.skipped_count += 1,
            }
        }
    }
}

/// Makes `object`, as it was parsed from `source`, what the API server passes to admission.
fn prepare_object(object: &mut Manifest, source: &SourceFile, crds: &CrdRegistry, default_namespace: Option<&str>) {
    if matches!(source.origin, SourceOrigin::Rendered(_)) {
        object.extract_origin_annotation();
    } else if let Some(Deployment { target_namespace: Some(namespace), .. }) = source.deployment.as_deref() {
        object.set_namespace(namespace);
    }
    if object.is_authored() && (!source.substitution.requires_expression() || may_contain(object, source, "$")) {
        object.substitution = Some(Box::new(source.substitution.apply(&mut object.value)));
    }
    if let Some(deployment) = &source.deployment {
        apply_common_metadata(object, deployment);
    }
    resolve_namespace(object, crds, source.default_namespace.as_deref(), default_namespace);
    object.apply_schema(crds, object.is_authored() && may_contain(object, source, CIPHERTEXT_PREFIX));
}

/// Returns whether every document of `source` is meant to be an object, because one of its `items` is a named object.
/// A discovered file can belong to another program, so only a registered kind counts there.
fn is_manifest_file(source: &SourceFile, items: &[ParsedItem]) -> bool {
    items.iter().any(|item| {
        let ParsedItem::Document(document) = item else { return false };
        let is_registered = || find_registered_resource(&GroupVersionKind::from_object(&document.value)).is_some();
        !document.is_incomplete()
            && document.value.get_path("metadata.name").is_some()
            && (matches!(source.origin, SourceOrigin::Explicit) || is_registered())
    })
}

/// Returns the misspelled type keys of a rendered `source`, located in its resource files. These are parsed on demand.
fn find_resource_key_errors(source: &SourceFile) -> impl Iterator<Item = InputError> {
    let inputs = if let SourceOrigin::Rendered(inputs) = &source.origin { inputs.as_slice() } else { &[] };
    let resources = inputs.iter().filter_map(|input| match input {
        KustomizeInput::Resource { source, .. } => Some(&**source),
        KustomizeInput::Patch { .. } => None,
    });
    resources.flat_map(|resource| {
        parse_source(resource).into_iter().filter_map(|item| match item {
            ParsedItem::MisspelledKey { key, expected, offset } => {
                Some(build_key_error(resource, key, expected, offset))
            }
            _ => None,
        })
    })
}

fn build_key_error(source: &SourceFile, key: String, expected: &'static str, offset: usize) -> InputError {
    InputError::new(InputErrorKind::MisspelledKey { key, expected }).with_locations([source.locate_offset(offset)])
}

/// Returns `false` if the source text of `object` does not contain `pattern`, which avoids a traversal.
fn may_contain(object: &Manifest, source: &SourceFile, pattern: &str) -> bool {
    // Scanning the text of an entire list for each of its items would take quadratic time.
    object.address.is_in_unsplit_list() || source.text()[object.address.byte_range.clone()].contains(pattern)
}

/// Returns whether kustomize rendered `object` from an excluded file.
pub(crate) fn is_excluded(object: &Manifest, source: &SourceFile) -> bool {
    let SourceOrigin::Rendered(inputs) = &source.origin else { return false };
    inputs.iter().any(|input| matches!(input, KustomizeInput::Resource { is_excluded: true, .. }))
        && object.find_declaring_file(inputs).is_some_and(|(_, is_excluded)| is_excluded)
}
