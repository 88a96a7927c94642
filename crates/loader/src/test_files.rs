//! Finds the files of policy tests, and reads the files that they refer to.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::slice;

use mcpg_check::policy_test::{FileReference, TestFile};
use mcpg_check::{InputError, ManifestSet, SourceFile, SourceLocation};
use mcpg_schema::CrdRegistry;

use crate::collect::collect_context;
use crate::discovery::{DiscoveredFile, discover_files};
use crate::error::{FileError, FileOperation};
use crate::file_system::{Disk, FileSystem, is_source_at};
use crate::flux::{Cluster, Clusters};
use crate::options::LoadOptions;
use crate::path::{display_path, get_parent_directory, to_relative_path};
use crate::progress::Progress;
use crate::project::{Project, ProjectError};
use crate::read::read_source;
use crate::sources::CollectError;

const TEST_FILE_SUFFIXES: [&str; 2] = [".test.yaml", ".test.yml"];

/// A test file, and the contents of the files that it refers to.
#[derive(Debug)]
pub struct TestInputs {
    pub file: TestFile,
    /// The settings that `file` names, or else those of its project. Every path to one file gives the same name.
    pub settings: Option<SourceFile>,
    /// The file for each path in [`TestFile::iter_object_files`].
    pub object_files: HashMap<String, SourceFile>,
    context_paths: Vec<PathBuf>,
    context_sources: Vec<SourceFile>,
}

/// A test file, or a file that it refers to, could not be loaded.
#[derive(Debug, thiserror::Error)]
pub enum TestLoadError {
    /// `reference` is the location of the path in a test file, if one has it.
    #[error("{cause}")]
    File { cause: FileError, reference: Option<SourceLocation> },
    /// The test file has a syntax error, or one of its fields is rejected.
    #[error(transparent)]
    Invalid(InputError),
    #[error(transparent)]
    Project(ProjectError),
    #[error(transparent)]
    Context(CollectError),
}

/// Loads each file in `paths`, and the `*.test.yaml` and `*.test.yml` files in each directory, on demand.
///
/// A manifest that only has such a name is skipped. The exclude patterns of the project have no effect, so that they can
/// hide the objects of tests from a check.
pub fn load_tests<'a>(
    paths: &[PathBuf],
    progress: &'a dyn Progress,
) -> impl Iterator<Item = Result<TestInputs, Vec<TestLoadError>>> + use<'a> {
    let walk = discover_files(&Disk, &paths.iter().map(PathBuf::as_path).collect::<Vec<_>>(), &[]);
    let build_error = |cause| Err(vec![TestLoadError::File { cause, reference: None }]);
    let files = walk.files.into_iter().filter(|file| file.is_explicit || has_test_suffix(&file.display_path));
    let load_file = move |DiscoveredFile { display_path, is_explicit, .. }| match read_source(&display_path) {
        Ok(source) if !is_explicit && is_manifest(&source) => None,
        Ok(source) => Some(TestInputs::load(source, &display_path, progress)),
        Err(cause) => Some(build_error(cause)),
    };
    walk.errors.into_iter().map(build_error).chain(files.filter_map(load_file))
}

impl TestInputs {
    /// Parses `source`, which is the test file at `path`, and reads the files that it refers to.
    fn load(source: SourceFile, path: &Path, progress: &dyn Progress) -> Result<Self, Vec<TestLoadError>> {
        let file = TestFile::parse(source).map_err(|errors| wrap_errors(errors, TestLoadError::Invalid))?;
        let project = Project::discover(path).map_err(|errors| wrap_errors(errors, TestLoadError::Project))?;
        // The prefix distinguishes a file with the name `-` from standard input.
        let directory = Path::new(".").join(get_parent_directory(path));
        let mut resolver = ReferenceResolver { directory, errors: Vec::new() };

        let settings = match (&file.settings, &project.settings_path) {
            (Some(reference), _) => resolver.resolve(reference, read_settings),
            (None, Some(path)) => {
                Some(read_settings(path).map_err(|error| vec![TestLoadError::Project(ProjectError::File(error))])?)
            }
            (None, None) => None,
        };
        let mut object_files = HashMap::new();
        for reference in file.iter_object_files() {
            if !object_files.contains_key(&reference.path) {
                let source = resolver.resolve(reference, read_source);
                object_files.extend(source.map(|source| (reference.path.clone(), source)));
            }
        }
        let context_paths: Vec<_> =
            file.context.iter().filter_map(|reference| resolver.resolve(reference, normalize_path)).collect();
        if !resolver.errors.is_empty() {
            return Err(resolver.errors);
        }

        let context = collect_context(&context_paths, &[], &Clusters::default(), LoadOptions::new(&project, progress))
            .map_err(|errors| wrap_errors(errors, TestLoadError::Context))?;
        let context_sources = context.select_sources(&Cluster::default());
        Ok(TestInputs { file, settings, object_files, context_paths, context_sources })
    }

    /// Parses the context. A file that the test file names, and that has no object, is an error of the result.
    pub fn parse_context(&self, crds: &CrdRegistry) -> ManifestSet<'_> {
        let mut context = ManifestSet::parse(&self.context_sources, crds, None);
        context.reject_empty_context(|source| self.context_paths.iter().any(|path| is_source_at(source, path)));
        context
    }
}

/// Follows the paths in one test file, and collects their errors.
struct ReferenceResolver {
    directory: PathBuf,
    errors: Vec<TestLoadError>,
}

impl ReferenceResolver {
    /// Calls `load` with the path of `reference`. Returns `None` if that fails.
    fn resolve<T>(&mut self, reference: &FileReference, load: fn(&Path) -> Result<T, FileError>) -> Option<T> {
        let record_error =
            |cause| self.errors.push(TestLoadError::File { cause, reference: Some(reference.location.clone()) });
        load(&self.directory.join(&reference.path)).map_err(record_error).ok()
    }
}

/// Returns whether [`load_tests`] takes the file with `path` and `text` for a test if it finds that in a directory.
pub fn is_test_file(path: &Path, text: &str) -> bool {
    has_test_suffix(path) && !is_manifest(&SourceFile::new("", text))
}

fn has_test_suffix(path: &Path) -> bool {
    TEST_FILE_SUFFIXES.iter().any(|suffix| path.as_os_str().as_encoded_bytes().ends_with(suffix.as_bytes()))
}

/// Returns whether `source` has Kubernetes objects and no cases, such as a `deployment.test.yaml` for a test cluster.
fn is_manifest(source: &SourceFile) -> bool {
    let manifests = ManifestSet::parse(slice::from_ref(source), &CrdRegistry::default(), None);
    !manifests.objects().is_empty() && manifests.objects().iter().all(|object| object.value.get("cases").is_none())
}

fn read_settings(path: &Path) -> Result<SourceFile, FileError> {
    read_source(&normalize_path(path)?)
}

/// Returns the canonical form of `path`, relative to the working directory if `path` is. Fails if it does not exist.
fn normalize_path(path: &Path) -> Result<PathBuf, FileError> {
    let build_error = |cause| FileError::new(FileOperation::Read, Path::new(&display_path(path)), cause);
    let canonical_path = Disk.canonicalize(path).map_err(build_error)?;
    Ok(if path.is_relative() { Path::new(".").join(to_relative_path(&canonical_path)) } else { canonical_path })
}

fn wrap_errors<E>(errors: Vec<E>, wrap: fn(E) -> TestLoadError) -> Vec<TestLoadError> {
    errors.into_iter().map(wrap).collect()
}
