//! File discovery, and kustomizations that need no kubectl.

use std::assert_matches;
use std::io::ErrorKind;
use std::os::unix::fs::symlink;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use mcpg_loader::{
    CollectError, CollectedSources, GraphError, GraphErrorKind, LoadOptions, NoProgress, Progress, Project,
    RenderError, Task, TaskProgress, collect_clusters, collect_context, collect_sources,
};

use crate::support::TestDirectory;

#[test]
fn files_are_ordered_by_argument_and_name_without_duplicates() {
    let directory =
        TestDirectory::new(&[("b.yml", ""), ("a/z.JSON", ""), ("a.yaml", ""), ("c.txt", ""), ("d.txt", "")]);
    let collected = directory.collect_sources(&["c.txt", "b.yml", ""]);
    assert_eq!(directory.list_source_names(&collected), ["c.txt", "b.yml", "a/z.JSON", "a.yaml"]);
}

#[test]
fn ignore_files_have_no_effect() {
    let directory = TestDirectory::new(&[
        (".git/info/exclude", "*"),
        (".gitignore", "*"),
        (".ignore", "*"),
        ("apps/.gitignore", "*"),
        ("apps/a.yaml", ""),
    ]);
    for path in ["", "apps"] {
        assert_eq!(directory.list_source_names(&directory.collect_sources(&[path])), ["apps/a.yaml"]);
    }
}

#[test]
fn hidden_directories_and_editor_files_are_skipped_unless_explicit() {
    let directory = TestDirectory::new(&[(".hidden/a.yaml", ""), (".b.yaml", ""), ("._c.yaml", ""), (".#d.yaml", "")]);
    assert_eq!(directory.list_source_names(&directory.collect_sources(&[""])), [".b.yaml"]);
    let collected = directory.collect_sources(&[".hidden", "._c.yaml"]);
    assert_eq!(directory.list_source_names(&collected), [".hidden/a.yaml", "._c.yaml"]);
}

#[test]
fn directory_symlink_is_followed_only_when_explicit() {
    let directory = TestDirectory::new(&[("outside/a.yaml", ""), ("root/b.txt", "")]);
    symlink("../outside", directory.resolve_path("root/directory.yaml")).unwrap();
    symlink("../outside/a.yaml", directory.resolve_path("root/file.yaml")).unwrap();
    assert_eq!(directory.list_source_names(&directory.collect_sources(&["root"])), ["root/file.yaml"]);
    let collected = directory.collect_sources(&["root/directory.yaml"]);
    assert_eq!(directory.list_source_names(&collected), ["root/directory.yaml/a.yaml"]);
}

#[test]
fn dangling_symlink_is_read_error() {
    let directory = TestDirectory::new(&[("a.yaml", "")]);
    symlink("missing", directory.resolve_path("link.yaml")).unwrap();
    let collected = directory.collect_sources(&[""]);
    assert_eq!(directory.list_source_names(&collected), ["a.yaml"]);
    assert_matches!(&collected.errors[..], [CollectError::File(error)] if error.cause.kind() == ErrorKind::NotFound);
}

#[test]
fn chart_without_release_is_an_error_only_if_a_template_action_can_produce_a_matched_kind() {
    let directory = TestDirectory::new(&[
        ("chart/Chart.yaml", ""),
        ("chart/templates/a.yaml", "apiVersion: mcpg.dev/v1alpha1\nkind: MCPGRoute\nspec: {{ .Values.spec }}"),
        ("other/Chart.yaml", ""),
        ("other/templates/map.yaml", "apiVersion: v1\nkind: ConfigMap\ndata: {{ .Values.data }}"),
        ("other/templates/plain.yaml", "apiVersion: mcpg.dev/v1alpha1\nkind: MCPGRoute"),
        ("templates/b.yaml", "{{ .Values }}"),
    ]);
    let collected = directory.collect_sources(&[""]);
    assert_eq!(
        directory.list_source_names(&collected),
        ["other/templates/plain.yaml", "chart/Chart.yaml", "other/Chart.yaml", "templates/b.yaml"]
    );
    let expected_root = directory.resolve_path("chart");
    assert_matches!(&collected.errors[..], [CollectError::HelmChart { chart_root }] if *chart_root == expected_root);
}

#[test]
fn context_excludes_checked_files_included_by_kustomization() {
    let directory = TestDirectory::new(&[
        ("kustomization.yaml", "resources: [checked/a.yaml, b.yaml]"),
        ("checked/a.yaml", ""),
        ("checked/c.yaml", ""),
        ("b.yaml", ""),
    ]);
    let (context_paths, checked_paths) = (directory.resolve_paths(&[""]), directory.resolve_paths(&["checked"]));
    let project = Project::default();
    let options = LoadOptions::new(&project, &NoProgress);
    let checked = collect_clusters(&checked_paths, &context_paths, options);
    let context = collect_context(&context_paths, &checked_paths, &checked, options).unwrap();
    let collected = CollectedSources { sources: context.select_sources(&checked.clusters[0]), ..Default::default() };
    assert_eq!(directory.list_source_names(&collected), ["b.yaml"]);
}

#[test]
fn graph_error_identifies_included_file_and_kind() {
    let directory = TestDirectory::new(&[
        ("kustomization.yaml", "resources: [base]"),
        ("base/kustomization.yaml", "resources: [missing.yaml]"),
    ]);
    assert_matches!(
        &directory.collect_sources(&[""]).errors[..],
        [CollectError::Render {
            cause: RenderError::Graph(GraphError { included_file: Some(file), kind: GraphErrorKind::InvalidPath(..) }),
            ..
        }] if file.ends_with("/base/kustomization.yaml")
    );
}

#[derive(Default)]
struct RecordingProgress {
    /// The `Debug` form of each task.
    tasks: Mutex<Vec<String>>,
    step_count: Arc<AtomicUsize>,
}

struct StepCounter(Arc<AtomicUsize>);

impl Progress for RecordingProgress {
    fn start_task(&self, task: Task) -> Box<dyn TaskProgress> {
        self.tasks.lock().expect("no thread panicked").push(format!("{task:?}"));
        Box::new(StepCounter(Arc::clone(&self.step_count)))
    }
}

impl TaskProgress for StepCounter {
    fn complete_step(&self) {
        self.0.fetch_add(1, Ordering::Relaxed);
    }
}

#[test]
fn progress_has_one_step_per_rendered_kustomization() {
    let directory = TestDirectory::new(&[
        ("a/kustomization.yaml", "{resources: [../base], namePrefix: a-}"),
        ("b/kustomization.yaml", "{resources: [../base], namePrefix: b-}"),
        ("c/kustomization.yaml", "resources: [../base]"),
        ("base/kustomization.yaml", "resources: [map.yaml]"),
        ("base/map.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: map}}"),
    ]);
    let progress = RecordingProgress::default();
    collect_sources(&directory.resolve_paths(&[""]), LoadOptions::new(&Project::default(), &progress));
    assert_eq!(*progress.tasks.lock().unwrap(), ["RenderKustomizations { count: 2 }"]);
    assert_eq!(progress.step_count.load(Ordering::Relaxed), 2);
}
