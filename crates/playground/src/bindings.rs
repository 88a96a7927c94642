//! The methods of [`Workspace`] that JavaScript calls. They only convert arguments and results.

use mcpg_policies::Timestamp;
use mcpg_policies::value::{Map, Value};
use serde::Serialize;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::{JsError, wasm_bindgen};

use crate::access::AccessView;
use crate::completion::CompletionListView;
use crate::cursor::CursorRequest;
use crate::edit::PaneEdit;
use crate::hover::HoverView;
use crate::location::PaneLocation;
use crate::object_ref::{ObjectName, PaneObjectRef};
use crate::pane::{Pane, PaneTexts};
use crate::report::ReportView;
use crate::rules::{self, RuleView};
use crate::waiver::WaiverRequest;
use crate::workspace::Workspace;
use crate::{deletion, helm};

#[wasm_bindgen]
impl Workspace {
    /// Creates a workspace whose panes are empty.
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Workspace::default()
    }

    /// Replaces the text of `pane`.
    #[wasm_bindgen(js_name = setText)]
    pub fn set_text(&mut self, pane: Ts<Pane>, text: String) -> Result<(), JsError> {
        self.parse_pane(pane.to_rust()?, text);
        Ok(())
    }

    /// Returns whether there are custom rules, or validation rules of a CRD, that this build cannot evaluate. If so,
    /// the caller must switch to the build with CEL, because `check` would omit their findings.
    #[wasm_bindgen(js_name = requiresCel)]
    pub fn requires_cel(&self) -> bool {
        !cfg!(feature = "cel") && (self.has_custom_rules || self.has_validation_rules())
    }

    /// Checks the manifests at the time `unix_millis`. The diagram shows `selected_tenant`, or by default the tenants
    /// that the manifests affect.
    pub fn check(&self, selected_tenant: Option<String>, unix_millis: f64) -> Result<Ts<ReportView>, JsError> {
        Ok(self.build_report(selected_tenant.as_deref(), to_timestamp(unix_millis)).into_ts()?)
    }

    /// Returns who can call each tool, and what the change does to that. Returns nothing if the input is invalid.
    #[wasm_bindgen(js_name = compareAccess)]
    pub fn compare_access(&self, unix_millis: f64) -> Result<Option<Ts<AccessView>>, JsError> {
        Ok(self.build_access(to_timestamp(unix_millis)).as_ref().map(Ts::from_rust).transpose()?)
    }

    /// Returns the objects of the cluster pane that have a name, sorted.
    #[wasm_bindgen(js_name = listClusterObjects)]
    pub fn list_cluster_objects(&self) -> Result<Vec<Ts<ObjectName>>, JsError> {
        to_js_array(deletion::list_deletable_objects(&self.cluster))
    }

    /// Returns the edit that marks `object` of the cluster pane as deleted.
    #[wasm_bindgen(js_name = planDeletion)]
    pub fn plan_deletion(&self, object: Ts<ObjectName>) -> Result<Vec<Ts<PaneEdit>>, JsError> {
        to_js_array(deletion::insert_mark(&self.create_source(Pane::Manifests), &object.to_rust()?).into_iter())
    }

    /// Returns the edit that adds an exception to the settings. Fails if their layout cannot be edited.
    #[wasm_bindgen(js_name = planWaiver)]
    pub fn plan_waiver(&self, request: Ts<WaiverRequest>, unix_millis: f64) -> Result<Vec<Ts<PaneEdit>>, JsError> {
        let Ok(check) = self.prepare_check(to_timestamp(unix_millis)) else { return Ok(Vec::new()) };
        let (report, _) = check.run();
        to_js_array(request.to_rust()?.plan_edit(&report, &self.create_source(Pane::Settings))?.into_iter())
    }

    /// Returns the location of `object` in its pane, if the pane still declares it.
    #[wasm_bindgen(js_name = locateObject)]
    pub fn locate_object(&self, object: Ts<PaneObjectRef>) -> Result<Option<Ts<PaneLocation>>, JsError> {
        let object = object.to_rust()?;
        Ok(object.locate(&self.texts).as_ref().map(Ts::from_rust).transpose()?)
    }

    /// Returns every rule except custom rules, grouped by module.
    #[wasm_bindgen(js_name = listRules)]
    pub fn list_rules(&self) -> Result<Vec<Ts<RuleView>>, JsError> {
        to_js_array(rules::list_rules())
    }

    /// Returns pane texts that trigger the rule `rule_id`. Fails if the rule has no example.
    #[wasm_bindgen(js_name = getInvalidExample)]
    pub fn get_invalid_example(&self, rule_id: &str) -> Result<Ts<PaneTexts>, JsError> {
        let texts = rules::build_invalid_example(rule_id);
        Ok(texts.ok_or_else(|| JsError::new(&format!("the rule {rule_id} has no example")))?.into_ts()?)
    }

    /// Returns the keys and values that are valid at the position of `request`, if there are any. It reads no pane.
    pub fn complete(&self, request: Ts<CursorRequest>) -> Result<Option<Ts<CompletionListView>>, JsError> {
        Ok(CompletionListView::new(&request.to_rust()?, &self.crds).as_ref().map(Ts::from_rust).transpose()?)
    }

    /// Returns the explanation of the key or the value at the position of `request`, if it has one. It reads no pane.
    pub fn hover(&self, request: Ts<CursorRequest>) -> Result<Option<Ts<HoverView>>, JsError> {
        Ok(HoverView::new(&request.to_rust()?, &self.crds).as_ref().map(Ts::from_rust).transpose()?)
    }

    /// Formats the settings as values for the Helm chart. Fails if they are not valid YAML.
    #[wasm_bindgen(js_name = formatHelmValues)]
    pub fn format_helm_values(&self) -> Result<String, JsError> {
        let source = self.create_source(Pane::Settings);
        let settings = mcpg_yaml::parse_documents(source.text())?.pop().unwrap_or(Value::Map(Map::default()));
        Ok(helm::format_values(&settings, self.manifests.objects(), self.cluster.objects()))
    }
}

fn to_timestamp(unix_millis: f64) -> Timestamp {
    Timestamp::from_unix((unix_millis / 1000.0) as i64)
}

fn to_js_array<T: Tsify + Serialize>(items: impl Iterator<Item = T>) -> Result<Vec<Ts<T>>, JsError> {
    items.map(|item| Ok(item.into_ts()?)).collect()
}
