//! Keeps the results of parsers and programs from one load of the same paths to the next.

use std::collections::HashMap;
use std::hash::{Hash, Hasher};
use std::mem;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use mcpg_check::{ManifestSet, SourceFile};
use mcpg_schema::CrdRegistry;

/// The results that repeated loads share, each under its complete input. Clones share them too. The default is
/// disabled, and stores nothing.
#[derive(Clone, Default)]
pub struct LoadCache(Option<Arc<Tables>>);

#[derive(Default)]
struct Tables {
    manifest_sets: Table<ParserInput, Arc<ManifestSet<'static>>>,
    outputs: Table<ProgramInput, Arc<str>>,
}

/// The arguments of kustomize or Helm, and the names and the contents of the files that it reads.
pub(crate) type ProgramInput = Vec<Vec<u8>>;

#[derive(PartialEq)]
struct ParserInput {
    sources: Vec<SourceFile>,
    default_namespace: Option<String>,
}

struct Table<K, V>(Mutex<Generations<K, V>>);

struct Generations<K, V> {
    /// The entries that were used since the last eviction.
    used: HashMap<K, V>,
    unused: HashMap<K, V>,
}

impl LoadCache {
    pub fn enabled() -> Self {
        Self(Some(Arc::default()))
    }

    /// Removes the results that no load has used since the previous call.
    pub fn evict_unused(&self) {
        if let Some(tables) = &self.0 {
            tables.manifest_sets.evict_unused();
            tables.outputs.evict_unused();
        }
    }

    /// Parses `sources` without any CRD.
    pub(crate) fn parse_manifests<'s>(
        &self,
        sources: &'s [SourceFile],
        default_namespace: Option<&str>,
    ) -> Arc<ManifestSet<'s>> {
        match self.0 {
            Some(_) => self.parse_owned_manifests(sources, default_namespace),
            None => Arc::new(ManifestSet::parse(sources, &CrdRegistry::default(), default_namespace)),
        }
    }

    /// Like [`parse_manifests`](Self::parse_manifests), with a result that does not borrow `sources`.
    pub(crate) fn parse_owned_manifests(
        &self,
        sources: &[SourceFile],
        default_namespace: Option<&str>,
    ) -> Arc<ManifestSet<'static>> {
        let parse = || Arc::new(ManifestSet::parse(sources, &CrdRegistry::default(), default_namespace).into_owned());
        let Some(tables) = &self.0 else { return parse() };
        let input = ParserInput { sources: sources.into(), default_namespace: default_namespace.map(String::from) };
        tables.manifest_sets.get(&input).unwrap_or_else(|| {
            let manifests = parse();
            tables.manifest_sets.insert(input, Arc::clone(&manifests));
            manifests
        })
    }

    /// Returns the result of `read_input`, or `None` without calling it if this cache is disabled.
    pub(crate) fn build_key(&self, read_input: impl FnOnce() -> Option<ProgramInput>) -> Option<ProgramInput> {
        self.0.as_ref().and_then(|_| read_input())
    }

    pub(crate) fn get_output(&self, input: &ProgramInput) -> Option<Arc<str>> {
        self.0.as_ref()?.outputs.get(input)
    }

    pub(crate) fn insert_output(&self, input: ProgramInput, output: Arc<str>) {
        if let Some(tables) = &self.0 {
            tables.outputs.insert(input, output);
        }
    }

    /// Returns the cached output for the result of `read_input`, or else that of `run_program`. An error is not cached.
    pub(crate) fn get_or_run<E>(
        &self,
        read_input: impl FnOnce() -> Option<ProgramInput>,
        run_program: impl FnOnce() -> Result<String, E>,
    ) -> Result<String, E> {
        let Some(input) = self.build_key(read_input) else { return run_program() };
        match self.get_output(&input) {
            Some(output) => Ok(output.as_ref().into()),
            None => run_program().inspect(|output| self.insert_output(input, output.as_str().into())),
        }
    }
}

impl Eq for ParserInput {}

/// The texts are only compared, which is faster than hashing them.
impl Hash for ParserInput {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.sources.iter().for_each(|source| (&source.name, source.text().len()).hash(state));
    }
}

impl<K, V> Default for Table<K, V> {
    fn default() -> Self {
        Self(Mutex::new(Generations { used: HashMap::new(), unused: HashMap::new() }))
    }
}

impl<K: Hash + Eq, V: Clone> Table<K, V> {
    fn get(&self, key: &K) -> Option<V> {
        let mut generations = self.lock();
        match generations.unused.remove_entry(key) {
            Some((key, value)) => Some(generations.used.entry(key).or_insert(value).clone()),
            None => generations.used.get(key).cloned(),
        }
    }

    fn insert(&self, key: K, value: V) {
        self.lock().used.insert(key, value);
    }

    fn evict_unused(&self) {
        let mut generations = self.lock();
        generations.unused = mem::take(&mut generations.used);
    }

    fn lock(&self) -> MutexGuard<'_, Generations<K, V>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
