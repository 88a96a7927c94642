//! The properties. Each reads only the JSON reports.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use mcpg_check::{AccessFilter, Linter, ManifestSet, SourceFile};
use mcpg_policies::store::InMemoryStore;
use mcpg_policies::{Policy, Request, Settings, Timestamp, registry};
use mcpg_schema::CrdRegistry;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::platform::{Edit, Platform, TOOLS, generate_edit, generate_platform};
use crate::reference::list_callers;

const NOW: Timestamp = Timestamp::from_unix(0);
static POLICY: LazyLock<Policy> = LazyLock::new(|| Policy::new(registry::leaf_modules(), Settings::default()));
static CRDS: LazyLock<CrdRegistry> = LazyLock::new(CrdRegistry::built_in);

fn parse_objects(objects: &[Value]) -> ManifestSet<'static> {
    let text = json!({"apiVersion": "v1", "kind": "List", "items": objects}).to_string();
    ManifestSet::parse(&[SourceFile::new("platform.json", text)], &CRDS, None).into_owned()
}

fn check_objects(base: &[Value], objects: &[Value]) -> Value {
    let (base, manifests) = (parse_objects(base), parse_objects(objects));
    let report = json!(Linter { base: Some(&base), ..Linter::new(&POLICY, NOW) }.run(&manifests));
    assert_eq!(report["errors"], Value::Null);
    report
}

fn check_change(base: &Platform, platform: &Platform) -> Value {
    check_objects(&base.to_objects(), &platform.to_objects())
}

fn iter_items<'a>(report: &'a Value, key: &str) -> impl Iterator<Item = &'a Value> + use<'a> {
    report[key].as_array().expect("the report has the list").iter()
}

/// Returns the rule, the namespace and the name of each denial.
fn list_denials(report: &Value) -> BTreeSet<[String; 3]> {
    let denials = iter_items(report, "findings").filter(|finding| finding["level"] == "deny");
    denials
        .map(|finding| ["rule", "namespace", "name"].map(|key| finding[key].as_str().unwrap_or_default().into()))
        .collect()
}

/// Returns the callers in each row of `access`, by tool. Only the shared gateway has tools.
fn list_rows(platform: &Platform, tool: Option<&str>) -> BTreeMap<String, Value> {
    let manifests = parse_objects(&platform.to_objects());
    let report =
        json!(Linter::new(&POLICY, NOW).list_access(&manifests, AccessFilter { tool, ..AccessFilter::default() }));
    let to_entry = |row: &Value| {
        let callers = Value::from_iter(
            ["audience", "tenants", "condition", "scopes", "verified"].map(|key| (key, row[key].clone())),
        );
        (row["tool"].as_str().expect("a tool is a string").into(), callers)
    };
    iter_items(&report, "access").map(to_entry).collect()
}

/// Returns a tool id that the row `tool` decides.
fn pick_tool_id(tool: &str) -> String {
    tool.replace('*', "unlisted")
}

fn generate_change() -> impl Strategy<Value = (Platform, Platform)> {
    (generate_platform(), prop::collection::vec(generate_edit(), 1..5))
        .prop_map(|(base, edits)| (base.clone(), base.apply_edits(&edits)))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn nothing_is_denied_or_changed_without_difference(platform in generate_platform(), has_invalid_fields: bool) {
        let mut base = platform.to_objects();
        if has_invalid_fields {
            base[0]["spec"]["quotas"]["maxRoutes"] = "two".into();
            base[1]["spec"]["qoutas"] = json!({});
        }
        let reordered: Vec<_> = base.iter().rev().cloned().collect();
        let report = check_objects(&base, &reordered);
        prop_assert_eq!(list_denials(&report), BTreeSet::new());
        prop_assert!(iter_items(&report, "findings").all(|finding| finding["new"] == false));
        prop_assert_eq!(&report["accessChanges"], &json!([]));
        prop_assert_eq!(&report["changes"], &json!({"created": 0, "updated": 0, "deleted": 0, "unchanged": base.len()}));
    }

    #[test]
    fn access_changes_equal_difference_of_listings((base, platform) in generate_change()) {
        let tools: BTreeSet<_> = list_rows(&base, None).into_keys().chain(list_rows(&platform, None).into_keys()).collect();
        let mut expected = BTreeMap::new();
        for tool in tools {
            let [before, after] = [&base, &platform].map(|state| list_rows(state, Some(&pick_tool_id(&tool))).into_values().next());
            expected.extend((before != after).then(|| (tool, json!([before, after]))));
        }
        let report = check_change(&base, &platform);
        let to_entry = |change: &Value| (change["tool"].as_str().unwrap().into(), json!([change["before"], change["after"]]));
        prop_assert_eq!(iter_items(&report, "accessChanges").map(to_entry).collect::<BTreeMap<String, _>>(), expected);
    }

    #[test]
    fn change_is_widened_exactly_if_some_caller_gains_tool((base, platform) in generate_change()) {
        let report = check_change(&base, &platform);
        let gains_caller = |tool: &str| {
            let callers = list_callers(&base, tool).zip(list_callers(&platform, tool));
            callers.is_some_and(|(before, after)| !after.is_subset(&before))
        };
        for change in iter_items(&report, "accessChanges") {
            prop_assert_eq!(&change["widened"], gains_caller(&pick_tool_id(change["tool"].as_str().unwrap())), "{}", change);
        }
        let has_widened_change = iter_items(&report, "accessChanges").any(|change| change["widened"] == true);
        let mut ids = TOOLS.into_iter().chain(["crm.unlisted", "crm.admin.unlisted", "unlisted"]);
        prop_assert!(has_widened_change || !ids.any(gains_caller));
    }

    #[test]
    fn single_write_has_every_denial_of_admission(base in generate_platform(), edit in generate_edit()) {
        let platform = base.apply_edits(&[edit]);
        let [stored, manifests] = [&base, &platform].map(|state| parse_objects(&state.to_objects()));
        let store = InMemoryStore::new(stored.objects().iter().map(|object| &object.value));
        let writes = manifests.objects().iter().map(|object| {
            let old_object = stored.objects().iter().find(|stored| stored.object_ref() == object.object_ref());
            Request { old_object: old_object.map(|old_object| &old_object.value), ..Request::create(&object.value) }
        });
        let deleted = stored.objects().iter().filter(|stored| manifests.objects().iter().all(|object| object.object_ref() != stored.object_ref()));

        let denials = list_denials(&check_change(&base, &platform));
        for request in writes.chain(deleted.map(|object| Request::delete(&object.value))) {
            for finding in POLICY.evaluate(&request, &store, NOW).findings.into_iter().filter(|finding| finding.is_denial()) {
                let expected = [finding.rule, request.namespace.unwrap_or_default().into(), request.name.into()];
                prop_assert!(denials.contains(&expected), "{:?} is not in {:?}", expected, denials);
            }
        }
    }

    #[test]
    fn changes_to_routes_and_namespaces_never_open_scoped_tool_without_denial(
        base in generate_platform(),
        mut edits in prop::collection::vec(generate_edit(), 1..8),
    ) {
        edits.retain(|edit| matches!(edit, Edit::Route(..) | Edit::Accept(_)));
        let report = check_change(&base, &base.apply_edits(&edits));
        let opens_tool = |change: &Value| {
            change["before"]["audience"] == "tenants" && ["authenticated", "public"].map(Value::from).contains(&change["after"]["audience"])
        };
        prop_assert!(!iter_items(&report, "accessChanges").any(opens_tool) || !list_denials(&report).is_empty(), "{:#}", report);
    }
}
