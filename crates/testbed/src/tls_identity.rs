//! A TLS certificate and key for 127.0.0.1.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use base64::prelude::{BASE64_STANDARD, Engine};

/// The self-signed certificate of kube-apiserver. It is valid for 127.0.0.1, so any testbed server can use it.
pub struct TlsIdentity {
    pub(crate) certificate: String,
    pub(crate) key: String,
    ca_certificate: String,
}

impl TlsIdentity {
    /// Reads two PEM files. `chain_path` contains the server certificate, followed by the CA certificate.
    pub(crate) fn read(chain_path: &Path, key_path: &Path) -> Result<Self> {
        let mut certificate = fs::read_to_string(chain_path)?;
        let ca_offset =
            certificate.rfind("-----BEGIN").with_context(|| format!("{} has no certificate", chain_path.display()))?;
        Ok(Self { ca_certificate: certificate.split_off(ca_offset), certificate, key: fs::read_to_string(key_path)? })
    }

    /// The `caBundle` of a webhook that is served with this identity.
    pub fn ca_bundle(&self) -> String {
        BASE64_STANDARD.encode(&self.ca_certificate)
    }
}
