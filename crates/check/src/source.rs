//! A source file and its origin.

use std::ops::Range;
use std::sync::Arc;

use mcpg_policies::value::Map;
use mcpg_yaml::{ParseError, ParseErrorKind, SourceText};

use crate::error::{InputError, InputErrorKind};
use crate::location::SourceLocation;
use crate::patch::PatchTarget;
use crate::substitution::Substitution;

/// A named text in YAML or JSON.
#[derive(Clone, Debug, PartialEq)]
pub struct SourceFile {
    /// The name that reports display.
    pub name: String,
    pub origin: SourceOrigin,
    /// What happens to the `${…}` expressions of its objects when they are deployed.
    pub substitution: Arc<Substitution>,
    /// The namespace that its objects are deployed to if they declare none, such as that of a Helm release.
    pub default_namespace: Option<String>,
    /// `None` unless the file is part of a cluster whose Flux objects are followed.
    pub deployment: Option<Arc<Deployment>>,
    /// The name of the outermost kustomization that includes or renders the file.
    pub kustomization: Option<Arc<str>>,
    /// Whether the file is a resource of a kustomization that changes it, and that was not rendered.
    pub is_unrendered: bool,
    /// Whether a fix may edit the text. The default is `true`.
    pub is_editable: bool,
    /// The resource whose objects an [API server](SourceOrigin::ApiServer) listed in the text.
    pub listed_resource: Option<Arc<ListedResource>>,
    text: Arc<SourceText>,
    /// The file that has the text as a string value, and the byte range of that value.
    host: Option<Arc<(SourceFile, Range<usize>)>>,
}

/// The fields of a Flux Kustomization that are applied without kustomize.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Deployment {
    /// It has no effect on a [rendered](SourceOrigin::Rendered) file, to which kustomize has applied it.
    pub target_namespace: Option<String>,
    pub labels: Map<'static>,
    pub annotations: Map<'static>,
}

/// A resource as a cluster serves it.
#[derive(Debug, PartialEq)]
pub struct ListedResource {
    pub group: String,
    pub kind: String,
    pub plural: String,
}

/// How a source file was obtained.
#[derive(Clone, Debug, PartialEq)]
pub enum SourceOrigin {
    /// The user named the file, so it must be a manifest.
    Explicit,
    /// The file was found in a directory, so it can be a template or an unrelated file.
    Discovered,
    /// kustomize rendered the text from these files, and findings are located in them.
    Rendered(Vec<KustomizeInput>),
    /// An API server listed the objects, so findings have no location.
    ApiServer,
}

/// A file that kustomize read.
#[derive(Clone, Debug, PartialEq)]
pub enum KustomizeInput {
    Resource {
        /// The path in the origin annotation of its objects.
        origin_path: String,
        /// Whether its objects are removed from the rendered output.
        is_excluded: bool,
        source: Arc<SourceFile>,
    },
    Patch {
        target: Option<PatchTarget>,
        source: Arc<SourceFile>,
    },
}

impl SourceFile {
    /// Creates an [explicit](SourceOrigin::Explicit) file.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        SourceFile {
            name: name.into(),
            origin: SourceOrigin::Explicit,
            substitution: Arc::default(),
            default_namespace: None,
            deployment: None,
            kustomization: None,
            is_unrendered: false,
            is_editable: true,
            listed_resource: None,
            text: Arc::new(SourceText::new(text)),
            host: None,
        }
    }

    /// Creates a file from `text`, which is the value of the string in `byte_range` of `host`, such as an inline patch.
    /// Its locations are those in `host`.
    pub fn embed(host: &SourceFile, byte_range: Range<usize>, text: &str) -> Self {
        SourceFile { host: Some(Arc::new((host.clone(), byte_range))), ..SourceFile::new(&host.name, text) }
    }

    pub fn with_origin(self, origin: SourceOrigin) -> Self {
        SourceFile { origin, ..self }
    }

    pub fn with_substitution(self, substitution: Arc<Substitution>) -> Self {
        SourceFile { substitution, ..self }
    }

    /// Returns the text, normalized as by [`SourceText::new`].
    pub fn text(&self) -> &str {
        self.text.as_str()
    }

    /// Converts `byte_range` of the text to lines and columns.
    pub fn locate_range(&self, byte_range: Range<usize>) -> SourceLocation {
        if let Some((host, host_range)) = self.host.as_deref() {
            let start = find_embedded_offset(self.text(), byte_range.start, &host.text()[host_range.clone()]);
            let range = start.map_or(host_range.clone(), |start| {
                let first_line = self.text()[byte_range].lines().next().unwrap_or_default().trim_end();
                host_range.start + start..host_range.start + start + first_line.len()
            });
            return host.locate_range(range);
        }
        let [start, end] = [byte_range.start, byte_range.end].map(|offset| self.text.get_position(offset));
        SourceLocation { file: self.name.clone(), start, end }
    }

    /// Returns the empty range at `offset`.
    pub(crate) fn locate_offset(&self, offset: usize) -> SourceLocation {
        self.locate_range(offset..offset)
    }

    /// Converts `error`, which occurred in this file. A duplicate key has its first occurrence as a second location.
    pub(crate) fn locate_parse_error(&self, error: ParseError) -> InputError {
        let mut locations = vec![self.locate_offset(error.offset)];
        if let ParseErrorKind::DuplicateKey { first_key_offset, .. } = error.kind {
            locations.push(self.locate_offset(first_key_offset));
        }
        InputError::new(InputErrorKind::Parse(error.kind)).with_locations(locations)
    }
}

/// Returns the offset in `literal` that corresponds to `offset` in its value `text`. Returns `None` if the line at
/// `offset` is written differently, for example with an escape sequence or a variable.
fn find_embedded_offset(text: &str, offset: usize, literal: &str) -> Option<usize> {
    let line_start = text[..offset].rfind('\n').map_or(0, |index| index + 1);
    let line = text[line_start..].lines().next()?;
    let content_start = line_start + line.len() - line.trim_start().len();
    let content = line.trim();
    let occurrence = text[..content_start].matches(content).count();
    let (literal_offset, _) = literal.match_indices(content).nth(occurrence)?;
    Some(literal_offset + offset.checked_sub(content_start).filter(|&column| column <= content.len())?)
}
