//! A private authority, and a client certificate.

use reqwest::{Certificate, ClientBuilder, Identity};

use crate::config::{Env, TlsConfig};
use crate::error::{Error, Result};

#[derive(Default)]
pub struct Tls {
    authorities: Vec<Certificate>,
    identity: Option<Identity>,
}

impl Tls {
    pub fn read(config: &TlsConfig, env: Env<'_>) -> Result<Self> {
        let read = |written: &String| {
            let path = env.path(written)?;
            std::fs::read(&path).map_err(|cause| env.blame(written, Error::io("read", &path, cause)))
        };
        let invalid = |written: &str, cause: &str, fix: &str| env.blame(written, Error::new(cause).help(fix));
        let mut tls = Self::default();
        if let Some(ca) = &config.ca {
            tls.authorities = Certificate::from_pem_bundle(&read(ca)?).unwrap_or_default();
            if tls.authorities.is_empty() {
                return Err(invalid(ca, "`tls.ca` holds no certificate", "give a file in PEM format"));
            }
        }
        match (&config.cert, &config.key) {
            (Some(cert), key) => {
                let files = [cert].into_iter().chain(key).map(read).collect::<Result<Vec<_>>>()?;
                tls.identity = Some(Identity::from_pem(&files.join(&b'\n')).map_err(|_| {
                    invalid(
                        cert,
                        "`tls.cert` and `tls.key` do not hold a certificate and its private key",
                        "give files in PEM format, and a key without a passphrase",
                    )
                })?);
            }
            (None, Some(key)) => return Err(invalid(key, "this key has no certificate", "add `tls.cert`")),
            (None, None) => {}
        }
        Ok(tls)
    }

    pub(super) fn apply(&self, builder: ClientBuilder) -> ClientBuilder {
        let builder = builder.tls_certs_merge(self.authorities.clone());
        self.identity.iter().cloned().fold(builder, ClientBuilder::identity)
    }
}

/// Whether one side turned down the other's certificate or protocol, which no retry cures.
pub(super) fn is_refusal(error: &(dyn std::error::Error + 'static)) -> bool {
    // An I/O error's `source` skips the error that it wraps.
    let inner = match error.downcast_ref::<std::io::Error>() {
        Some(error) => error.get_ref().map(|inner| inner as _),
        None => error.source(),
    };
    error.is::<rustls::Error>() || inner.is_some_and(is_refusal)
}
