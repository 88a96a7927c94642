//! Finds import cycles between files and between directories.

use std::fmt;

use petgraph::algo::tarjan_scc;
use petgraph::graphmap::DiGraphMap;

use crate::imports::{CrateImports, Import};

/// How many imports are printed for each edge of a cycle.
const MAX_EXAMPLE_COUNT: usize = 3;

/// One entry of a directory: a file, a subdirectory with all its contents, or the directory's own `mod.rs`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct DirectoryEntry<'a> {
    /// The module path of the directory.
    directory: &'a [String],
    /// `None` for the file of the directory's own module.
    name: Option<&'a str>,
}

impl fmt::Display for DirectoryEntry<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "crate")?;
        self.directory.iter().map(String::as_str).chain(self.name).try_for_each(|name| write!(formatter, "::{name}"))
    }
}

/// Entries of one directory, each of which imports every other, directly or transitively.
pub struct Cycle<'a> {
    edges: Vec<(DirectoryEntry<'a>, DirectoryEntry<'a>, Vec<&'a Import>)>,
}

impl fmt::Display for Cycle<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        for (importer, definer, imports) in &self.edges {
            writeln!(formatter, "{importer} -> {definer}")?;
            imports.iter().take(MAX_EXAMPLE_COUNT).try_for_each(|import| writeln!(formatter, "    {import}"))?;
            if imports.len() > MAX_EXAMPLE_COUNT {
                writeln!(formatter, "    and {} more", imports.len() - MAX_EXAMPLE_COUNT)?;
            }
        }
        Ok(())
    }
}

/// Returns the cycles among the entries of every directory.
///
/// This covers cycles between files too, because each is a cycle among the entries of the innermost directory that
/// contains all its files.
pub fn find_cycles(imports: &CrateImports) -> Vec<Cycle<'_>> {
    let mut graph = DiGraphMap::<_, Vec<_>>::new();
    for import in &imports.internal {
        let [importer, definer] = find_sibling_entries(import);
        match graph.edge_weight_mut(importer, definer) {
            Some(imports) => imports.push(import),
            None => drop(graph.add_edge(importer, definer, vec![import])),
        }
    }
    let to_cycle = |component: Vec<_>| {
        let edges = graph.all_edges().filter(|(from, to, _)| component.contains(from) && component.contains(to));
        Cycle { edges: edges.map(|(from, to, imports)| (from, to, imports.clone())).collect() }
    };
    tarjan_scc(&graph).into_iter().filter(|component| component.len() > 1).map(to_cycle).collect()
}

/// Returns the entries that contain the importer and the definer, in the innermost directory that contains both.
fn find_sibling_entries(import: &Import) -> [DirectoryEntry<'_>; 2] {
    let (importer, definer) = (&import.importer.module, &import.definer.module);
    let depth = importer.iter().zip(definer).take_while(|(left, right)| left == right).count();
    [importer, definer]
        .map(|module| DirectoryEntry { directory: &module[..depth], name: module.get(depth).map(String::as_str) })
}
