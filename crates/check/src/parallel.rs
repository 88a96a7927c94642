//! Iteration that runs on a thread pool if the `parallel` feature is enabled, and sequentially otherwise.

#[cfg(feature = "parallel")]
use rayon::prelude::*;

/// Applies `transform` to each of `items`, and returns the results in the same order.
pub(crate) fn map<T: Send, U: Send>(items: Vec<T>, transform: impl Fn(T) -> U + Send + Sync) -> Vec<U> {
    #[cfg(feature = "parallel")]
    if items.len() > 1 {
        return items.into_par_iter().map(transform).collect();
    }
    items.into_iter().map(transform).collect()
}

pub(crate) fn for_each<T: Send>(items: &mut [T], update: impl Fn(&mut T) + Send + Sync) {
    map(items.iter_mut().collect(), update);
}

/// Returns the results of `first` and `second`.
pub(crate) fn join<A: Send, B: Send>(first: impl FnOnce() -> A + Send, second: impl FnOnce() -> B + Send) -> (A, B) {
    cfg_select! {
        feature = "parallel" => rayon::join(first, second),
        _ => (first(), second()),
    }
}
