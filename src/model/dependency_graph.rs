//! A directed graph of dependencies. It is built in linear time without recursion, and answers most reachability
//! queries in constant time.

use std::collections::HashMap;
use std::hash::Hash;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{Dfs, Reversed, VisitMap, Walker};

/// The dependencies between objects, which are identified by `Id`.
pub struct DependencyGraph<Id> {
    nodes: HashMap<Id, NodeIndex>,
    edges: DiGraph<(), ()>,
    /// For each node, the index of its strongly connected component. No node depends on one with a higher index.
    component_indexes: Vec<usize>,
    /// For each node, whether it reaches an object whose dependencies are unknown.
    reaches_unknown: Vec<bool>,
}

/// Builds the graph from each object with its dependencies, or with `None` if they are unknown.
impl<Id: Hash + Eq> FromIterator<(Id, Option<Vec<Id>>)> for DependencyGraph<Id> {
    fn from_iter<I: IntoIterator<Item = (Id, Option<Vec<Id>>)>>(objects: I) -> Self {
        let (mut nodes, mut edges) = (HashMap::new(), DiGraph::new());
        let unknown = edges.add_node(());
        for (id, dependencies) in objects {
            let mut get_node = |id| *nodes.entry(id).or_insert_with(|| edges.add_node(()));
            let from = get_node(id);
            for to in dependencies.map_or(vec![unknown], |ids| ids.into_iter().map(get_node).collect()) {
                edges.add_edge(from, to, ());
            }
        }

        let mut component_indexes = vec![0; edges.node_count()];
        for (component_index, members) in kosaraju_scc(&edges).into_iter().enumerate() {
            members.into_iter().for_each(|node| component_indexes[node.index()] = component_index);
        }
        let mut reaches_unknown = vec![false; edges.node_count()];
        Dfs::new(&edges, unknown).iter(Reversed(&edges)).for_each(|node| reaches_unknown[node.index()] = true);
        DependencyGraph { nodes, edges, component_indexes, reaches_unknown }
    }
}

impl<Id: Hash + Eq> DependencyGraph<Id> {
    /// Returns a predicate that tests whether an object is `target` or depends on it, directly or transitively.
    ///
    /// The component indexes decide for every stored dependency of `target`. All other queries share one search.
    pub fn depends_on(&self, target: &Id) -> impl FnMut(&Id) -> bool + use<'_, Id> {
        let target = self.nodes.get(target).copied();
        let mut search = None;
        move |id| {
            let Some((&from, target)) = self.nodes.get(id).zip(target) else { return false };
            let order = self.component_indexes[from.index()].cmp(&self.component_indexes[target.index()]);
            if order.is_le() {
                return order.is_eq();
            }
            let search = search.get_or_insert_with(|| Dfs::new(&self.edges, target));
            while !search.discovered.is_visited(&from) && search.next(Reversed(&self.edges)).is_some() {}
            search.discovered.is_visited(&from)
        }
    }

    /// Returns whether the dependencies of `id`, or of an object that it depends on, are unknown.
    pub fn has_unknown_dependencies(&self, id: &Id) -> bool {
        self.nodes.get(id).is_some_and(|node| self.reaches_unknown[node.index()])
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const NODE_COUNT: usize = 8;

    #[test]
    fn unknown_dependencies_propagate_to_dependents() {
        let graph = DependencyGraph::from_iter([("a", Some(vec!["b"])), ("b", None), ("c", Some(vec!["d"]))]);
        assert_eq!(
            ["a", "b", "c", "d", "e"].map(|id| graph.has_unknown_dependencies(&id)),
            [true, true, false, false, false]
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn depends_on_equals_transitive_closure(dependencies in vec(vec(0..NODE_COUNT, 0..3), NODE_COUNT), target in 0..NODE_COUNT) {
            let mut expected: Vec<bool> = (0..NODE_COUNT).map(|node| node == target).collect();
            for _ in 0..NODE_COUNT {
                expected = (0..NODE_COUNT).map(|node| expected[node] || dependencies[node].iter().any(|&to| expected[to])).collect();
            }
            let graph: DependencyGraph<_> = dependencies.into_iter().map(Some).enumerate().collect();
            let mut depends_on_target = graph.depends_on(&target);
            prop_assert_eq!(Vec::from_iter((0..NODE_COUNT).map(|node| depends_on_target(&node))), expected);
        }
    }
}
