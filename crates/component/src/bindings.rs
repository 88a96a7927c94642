//! The bindings that are generated from `wit/policies.wit`.
#![allow(unsafe_code, reason = "the generated code passes values across the component boundary as raw memory")]

wit_bindgen::generate!({ path: "../../wit" });

pub(crate) use exports::mcpg::policies::admission as wit;
