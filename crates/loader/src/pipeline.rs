//! Parses and checks loaded inputs, as `mcpg-policy check` does.

use std::borrow::Cow;
use std::{iter, mem};

use mcpg_check::{
    InputError, InputErrorKind, Linter, ManifestSet, Report, ResultCache, SourceFile, TargetScope,
    find_settings_warnings,
};
use mcpg_policies::Timestamp;
use mcpg_schema::CrdRegistry;

use crate::inputs::{Inputs, Target};
use crate::progress::{Progress, Task};
use crate::sources::{CollectError, CollectedSources};

/// Converts an error of the loader to an error of a report. An adapter adds its advice to the message.
pub type ErrorConverter = fn(&CollectError) -> InputError;

/// How [`Inputs`] are checked.
#[derive(Clone, Copy)]
pub struct CheckOptions<'a> {
    /// The time at which exceptions are tested for expiry.
    pub now: Timestamp,
    /// Whether a check without any object passes.
    pub allow_empty: bool,
    /// Whether a check passes without any tenant, with a context file that has no object, or in a default namespace
    /// that nothing mentions.
    pub allow_no_tenants: bool,
    /// Whether unchecked content is an error.
    pub is_strict: bool,
    pub convert_error: ErrorConverter,
    pub progress: &'a dyn Progress,
}

/// The parsed [`Inputs`] of a check. Its report borrows from it.
pub struct Pipeline<'a> {
    inputs: &'a Inputs,
    options: CheckOptions<'a>,
    /// One item for each of [`Inputs::targets`].
    targets: Cow<'a, [ParsedTarget<'a>]>,
    /// One item for each of `targets`, or empty.
    result_caches: &'a [ResultCache],
}

/// The parsed objects and the results of the previous check of the same paths.
#[derive(Default)]
pub struct CheckCache {
    targets: Vec<ParsedTarget<'static>>,
    result_caches: Vec<ResultCache>,
    /// The settings and the time for which `result_caches` are valid.
    conditions: Option<(SourceFile, Timestamp)>,
}

/// The objects of a [`Target`].
#[derive(Clone, Default)]
pub struct ParsedTarget<'a> {
    /// Its errors start with those of loading the target.
    pub manifests: ManifestSet<'a>,
    pub context: Option<ManifestSet<'a>>,
    pub base: Option<ManifestSet<'a>>,
}

impl<'a> CheckOptions<'a> {
    pub fn new(now: Timestamp, convert_error: ErrorConverter, progress: &'a dyn Progress) -> Self {
        Self { now, allow_empty: false, allow_no_tenants: false, is_strict: false, convert_error, progress }
    }
}

impl CheckCache {
    /// Returns the [targets](Pipeline::targets) of the previous check.
    pub fn targets(&self) -> &[ParsedTarget<'static>] {
        &self.targets
    }
}

impl<'a> Pipeline<'a> {
    /// Parses every target of `inputs`.
    pub fn new(inputs: &'a Inputs, options: CheckOptions<'a>) -> Self {
        let _task = options.progress.start_task(Task::ParseManifests);
        let parse_target = |target| ParsedTarget::parse(inputs, target, options.convert_error);
        let mut targets: Vec<_> = inputs.targets.iter().map(parse_target).collect();
        complete_contexts(&mut targets, inputs, options);
        Self { inputs, options, targets: targets.into(), result_caches: &[] }
    }

    /// Like [`new`](Self::new), but parses and evaluates only what can differ from the previous use of `cache`.
    pub fn with_cache(inputs: &'a Inputs, options: CheckOptions<'a>, cache: &'a mut CheckCache) -> Self {
        let _task = options.progress.start_task(Task::ParseManifests);
        let CheckCache { targets, result_caches, conditions } = cache;
        targets.resize_with(inputs.targets.len(), ParsedTarget::default);
        for (parsed, target) in targets.iter_mut().zip(&inputs.targets) {
            parsed.replace_sets(inputs, target, options.convert_error, |mut manifests, sources, crds| {
                manifests.update(sources, crds, inputs.default_namespace.as_deref());
                manifests
            });
        }
        complete_contexts(targets, inputs, options);

        if conditions.replace((inputs.settings_source.clone(), options.now)) != *conditions {
            result_caches.clear();
        }
        result_caches.resize_with(targets.len(), ResultCache::default);
        Self { inputs, options, targets: Cow::Borrowed(targets), result_caches }
    }

    /// Returns one item for each of [`Inputs::targets`].
    pub fn targets(&self) -> &[ParsedTarget<'a>] {
        &self.targets
    }

    /// Checks every target, and merges the results.
    pub fn run(&self) -> Report<'_> {
        let Inputs { policy, settings_source, targets, unassigned, .. } = self.inputs;
        let CheckOptions { now, allow_empty, allow_no_tenants, is_strict, convert_error, progress } = self.options;

        let cluster_count = targets.iter().filter(|target| target.is_deployed).count();
        let reports = targets.iter().zip(self.targets()).enumerate().map(|(index, (target, parsed))| {
            let cluster_name = target.cluster_name.as_deref();
            let _task = progress.start_task(Task::CheckTarget { cluster_name, index, cluster_count });
            let linter = Linter {
                stored_objects: parsed.context.as_ref(),
                base: parsed.base.as_ref(),
                is_change: target.is_deployed,
                allow_empty,
                allow_no_tenants,
                cache: self.result_caches.get(index),
                ..Linter::new(policy, now)
            };
            let CollectedSources { notes, skipped_count, .. } = &target.checked;
            let scope =
                TargetScope { cluster_name, is_removed: target.is_removed, notes, skipped_count: *skipped_count };
            (cluster_name, linter.run_target(&parsed.manifests, scope))
        });
        let errors = unassigned.errors.iter().map(convert_error).collect();
        let unassigned = Report { errors, notes: unassigned.notes.clone(), ..Report::default() };
        let mut report = Report::merge(iter::once((None, unassigned)).chain(reports));

        let has_removed_cluster = targets.iter().any(|target| target.is_removed);
        if report.objects.is_empty() && report.errors.is_empty() && !allow_empty && !has_removed_cluster {
            report.errors.push(InputError::new(InputErrorKind::NoObjects));
        }
        let registries: Vec<_> = self.targets.iter().map(|target| target.manifests.crds()).collect();
        report.settings_warnings = find_settings_warnings(settings_source, &registries);
        if is_strict {
            report.reject_unchecked();
        }
        report
    }
}

impl<'a> ParsedTarget<'a> {
    /// Parses `target`, which belongs to `inputs`.
    pub fn parse(inputs: &Inputs, target: &'a Target, convert_error: ErrorConverter) -> Self {
        let mut parsed = Self::default();
        parsed.replace_sets(inputs, target, convert_error, |_, sources, crds| {
            ManifestSet::parse(sources, crds, inputs.default_namespace.as_deref())
        });
        parsed
    }

    /// Replaces each manifest set with the result of `parse`, which receives that set and the sources of `target` for it.
    fn replace_sets<'t>(
        &mut self,
        inputs: &Inputs,
        target: &'t Target,
        convert_error: ErrorConverter,
        parse: impl Fn(ManifestSet<'a>, &'t [SourceFile], &CrdRegistry) -> ManifestSet<'a>,
    ) {
        let parse_collected = |previous, collected: &'t CollectedSources| {
            let mut manifests = parse(previous, &collected.sources, &inputs.crds);
            manifests.errors.splice(..0, collected.errors.iter().map(convert_error));
            manifests
        };
        let Self { manifests, context, base } = mem::take(self);
        self.manifests = parse_collected(manifests, &target.checked);
        let context_sources = target.context_sources.as_deref();
        self.context =
            context_sources.map(|sources| parse(context.unwrap_or_default(), sources, self.manifests.crds()));
        self.base = target.base.as_ref().map(|collected| parse_collected(base.unwrap_or_default(), collected));
    }
}

/// Rejects the empty context files of `targets`, and makes the clusters the context of the undeployed manifests.
fn complete_contexts(targets: &mut [ParsedTarget], inputs: &Inputs, options: CheckOptions) {
    if !options.allow_no_tenants {
        for context in targets.iter_mut().filter_map(|target| target.context.as_mut()) {
            context.reject_empty_context(|source| inputs.is_named_context(source));
        }
    }
    let (deployed, undeployed) = targets.split_at_mut(inputs.targets.partition_point(|target| target.is_deployed));
    let clusters: Vec<_> = deployed.iter().map(|target| &target.manifests).collect();
    for ParsedTarget { manifests, context, .. } in undeployed {
        *context = Some(ManifestSet::merge_lookup_targets(manifests, context.as_ref(), &clusters));
    }
}
