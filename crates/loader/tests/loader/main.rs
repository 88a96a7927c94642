//! Tests of the public interface. The CLI's tests cover the functions that need kubectl or a cluster.

mod cache;
mod collect;
mod files;
mod support;
