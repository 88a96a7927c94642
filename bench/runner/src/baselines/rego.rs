//! The rules of the core modules in Rego, compiled to Wasm by OPA.
//!
//! They run as in Kubewarden: each request gets a new instance, which parses the cluster's objects as `data` and the
//! request as `input`.

use std::ffi::CStr;
use std::process::Command;
use std::{fs, mem};

use anyhow::{Context, Result};
use mcpg_test_host::{ListRequest, TIMEOUT_EPOCHS, engine, to_canonical_json};
use mcpg_testbed::{repository_path, run_command, tool_command};
use serde::Deserialize;
use serde_json::{Value, json};
use wasmtime::{Caller, Instance, Linker, Memory, MemoryType, Module, Store, WasmParams, WasmResults};

use crate::inputs::BenchmarkCase;
use crate::paths::create_output_directory;
use crate::wasmtime_error::convert_error;

/// The serialized `input` and `data` documents of one case.
pub(crate) struct RegoDocuments {
    input: Vec<u8>,
    data: Vec<u8>,
}

impl RegoDocuments {
    /// Includes only the kinds in `requests`. Kubewarden would pass every context-aware resource, which is slower.
    pub(crate) fn new(case: &BenchmarkCase, requests: &[ListRequest]) -> Result<Self> {
        let mut objects_by_kind = json!({});
        for request in requests {
            let response = case.cluster.list(ListRequest { field_masks: Vec::new(), ..request.clone() });
            let mut list: Value = serde_json::from_slice(&response.map_err(anyhow::Error::msg)?)?;
            for item in mem::take(list["items"].as_array_mut().context("the list has no `items` array")?) {
                let objects = &mut objects_by_kind[request.kind.to_lowercase() + "s"];
                let keys = ["namespace", "name"].iter().filter_map(|key| item["metadata"][key].as_str());
                let entry = keys.fold(objects, |parent, key| &mut parent[key]);
                *entry = item;
            }
        }
        Ok(RegoDocuments {
            input: to_canonical_json(json!({"request": case.request})),
            data: to_canonical_json(json!({"kubernetes": objects_by_kind})),
        })
    }
}

pub(crate) struct RegoPolicy {
    module: Module,
    linker: Linker<()>,
}

impl RegoPolicy {
    /// Compiles the Rego package that implements the rules of `module_name`.
    pub(crate) fn build(module_name: &str) -> Result<Self> {
        let directory = create_output_directory()?;
        let (package, bundle) = (module_name.replace('-', "_"), directory.join("bundle.tar.gz"));
        let mut opa = tool_command("opa")?;
        opa.current_dir(repository_path("bench/rego")).args(["build", "--target=wasm", "rules", "admission"]);
        opa.arg(format!("--entrypoint={package}/findings")).arg("--output").arg(&bundle);
        run_command(&mut opa, "")?.expect_success()?;
        run_command(Command::new("tar").arg("-xf").arg(bundle).current_dir(&directory), "")?.expect_success()?;

        let module = Module::new(engine(), fs::read(directory.join("policy.wasm"))?).map_err(convert_error)?;
        let mut linker = Linker::new(engine());
        // The rules use no built-in function that the host must implement, so every imported function traps.
        for import in module.imports() {
            if let Some(signature) = import.ty().func() {
                let name = import.name().to_owned();
                let trap = move |_: Caller<()>, _: &[_], _: &mut [_]| wasmtime::bail!("Rego called the import {name}");
                linker.func_new(import.module(), import.name(), signature.clone(), trap).map_err(convert_error)?;
            }
        }
        Ok(RegoPolicy { module, linker })
    }

    /// Returns the rule id of each finding, sorted.
    pub(crate) fn find_violated_rules(&self, documents: &RegoDocuments) -> Result<Vec<String>> {
        #[derive(Deserialize)]
        struct Evaluation {
            result: Vec<Finding>,
        }
        #[derive(Deserialize)]
        struct Finding {
            rule: String,
        }

        let [Evaluation { result }] = serde_json::from_slice(&self.evaluate(documents)?)?;
        let mut rule_ids: Vec<_> = result.into_iter().map(|finding| finding.rule).collect();
        rule_ids.sort();
        Ok(rule_ids)
    }

    /// Evaluates `documents` in a new instance, and returns OPA's result set as JSON.
    pub(crate) fn evaluate(&self, documents: &RegoDocuments) -> Result<Vec<u8>> {
        let mut guest = self.instantiate().map_err(convert_error)?;
        let (data, input) = (guest.parse_json(&documents.data)?, guest.parse_json(&documents.input)?);
        let context: u32 = guest.call("opa_eval_ctx_new", ())?;
        guest.call::<_, ()>("opa_eval_ctx_set_data", (context, data))?;
        guest.call::<_, ()>("opa_eval_ctx_set_input", (context, input))?;
        guest.call::<_, u32>("eval", context)?;
        let result: u32 = guest.call("opa_eval_ctx_get_result", context)?;
        let address: u32 = guest.call("opa_json_dump", result)?;
        Ok(CStr::from_bytes_until_nul(&guest.memory.data(&guest.store)[address as usize..])?.to_bytes().into())
    }

    fn instantiate(&self) -> wasmtime::Result<Guest> {
        let mut store = Store::new(engine(), ());
        store.set_epoch_deadline(TIMEOUT_EPOCHS);
        let memory = Memory::new(&mut store, MemoryType::new(5, None)?)?;
        let instance =
            self.linker.clone().define(&store, "env", "memory", memory)?.instantiate(&mut store, &self.module)?;
        Ok(Guest { store, instance, memory })
    }
}

struct Guest {
    store: Store<()>,
    instance: Instance,
    memory: Memory,
}

impl Guest {
    fn call<P: WasmParams, R: WasmResults>(&mut self, name: &str, parameters: P) -> Result<R> {
        let function = self.instance.get_typed_func(&mut self.store, name);
        function.and_then(|function| function.call(&mut self.store, parameters)).map_err(convert_error)
    }

    /// Returns the address of the parsed value in the guest's memory.
    fn parse_json(&mut self, json: &[u8]) -> Result<u32> {
        let address: u32 = self.call("opa_malloc", json.len() as u32)?;
        self.memory.write(&mut self.store, address as usize, json)?;
        self.call("opa_json_parse", (address, json.len() as u32))
    }
}
