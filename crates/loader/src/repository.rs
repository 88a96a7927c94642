//! The directory tree that a kustomization or a Flux source may read.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::cache::Cache;
use crate::file_system::FileSystem;
use crate::git::{list_remote_urls, normalize_repository_url};
use crate::read::decode_text;

const SOURCE_IGNORE_FILE_NAME: &str = ".sourceignore";

/// A Git checkout, or the directory that stands for one.
#[derive(Debug)]
pub(crate) struct Repository {
    pub(crate) file_system: Arc<dyn FileSystem>,
    /// The canonical path.
    pub(crate) root: PathBuf,
    /// The canonical paths that the caller asked to check.
    checked_paths: Vec<PathBuf>,
    remote_urls: OnceLock<HashSet<String>>,
    ignored_paths: OnceLock<HashSet<PathBuf>>,
    source_ignores: Cache<PathBuf, Arc<IgnorePatterns>>,
}

/// A list of patterns in gitignore syntax, with Flux's precedence: the last pattern that matches a path or one of its
/// ancestors decides. Unlike in Git, a file in an excluded directory can be included again.
#[derive(Debug, Default)]
pub(crate) struct IgnorePatterns(Vec<Gitignore>);

impl Repository {
    pub(crate) fn new(file_system: Arc<dyn FileSystem>, root: &Path, checked_paths: &[PathBuf]) -> Self {
        let (remote_urls, ignored_paths, source_ignores) = Default::default();
        Self {
            file_system,
            root: root.into(),
            checked_paths: checked_paths.into(),
            remote_urls,
            ignored_paths,
            source_ignores,
        }
    }

    /// Returns the canonical `path` relative to the root, or an empty path if it is outside.
    pub(crate) fn strip_root<'p>(&self, path: &'p Path) -> &'p Path {
        path.strip_prefix(&self.root).unwrap_or(Path::new(""))
    }

    pub(crate) fn has_remote(&self, url: &str) -> bool {
        let remote_urls = self
            .remote_urls
            .get_or_init(|| self.query_checkout(list_remote_urls).map(|url| normalize_repository_url(&url)).collect());
        remote_urls.contains(&normalize_repository_url(url))
    }

    /// Returns whether Git ignores the relative `path`. A checked path, such as a build directory, is never ignored.
    pub(crate) fn is_ignored_by_git(&self, path: &Path) -> bool {
        let ignored_paths = self.ignored_paths.get_or_init(|| {
            let checked_paths: HashSet<_> =
                self.checked_paths.iter().flat_map(|path| self.strip_root(path).ancestors()).collect();
            let ignored_paths = self.query_checkout(|root| self.file_system.list_ignored_paths(root));
            ignored_paths.filter(|path| !checked_paths.contains(path.as_path())).collect()
        });
        path.ancestors().any(|ancestor| ancestor.ends_with(".git") || ignored_paths.contains(ancestor))
    }

    /// Returns the patterns of the `.sourceignore` file in the relative `directory`.
    pub(crate) fn get_source_ignore(&self, directory: &Path) -> Arc<IgnorePatterns> {
        self.source_ignores.get_or_insert_with(directory, || {
            let path = self.root.join(directory).join(SOURCE_IGNORE_FILE_NAME);
            let bytes = self.file_system.read_file(&path).unwrap_or_default();
            Arc::new(IgnorePatterns::parse(decode_text(&bytes).lines()))
        })
    }

    fn query_checkout<T>(&self, query: impl FnOnce(&Path) -> Vec<T>) -> impl Iterator<Item = T> {
        self.root.join(".git").exists().then(|| query(&self.root)).into_iter().flatten()
    }
}

impl IgnorePatterns {
    /// Parses one pattern from each of `lines`. An invalid pattern matches nothing.
    pub(crate) fn parse<'a>(lines: impl IntoIterator<Item = &'a str>) -> Self {
        let parse_line = |line| GitignoreBuilder::new(".").add_line(None, line).ok()?.build().ok();
        Self(lines.into_iter().filter_map(parse_line).filter(|pattern| !pattern.is_empty()).collect())
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Returns whether the relative `path` is ignored, or `None` if no pattern matches it.
    pub(crate) fn match_path(&self, path: &Path, is_directory: bool) -> Option<bool> {
        let mut matches = self.0.iter().rev().map(|pattern| pattern.matched_path_or_any_parents(path, is_directory));
        matches.find(|result| !result.is_none()).map(|result| result.is_ignore())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn last_matching_pattern_decides_at_any_depth() {
        let patterns = IgnorePatterns::parse(["# comment", "/*", "test.yaml", "!/apps/", "/apps/old/", "!/apps/old/a"]);
        for (path, expected) in
            [("docs/a", true), ("apps/test.yaml", false), ("apps/old/b", true), ("apps/old/a", false)]
        {
            assert_eq!(patterns.match_path(Path::new(path), false), Some(expected), "{path}");
        }
    }
}
