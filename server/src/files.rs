//! Reads the files that flags name, once, at start. A request never names one.

use std::fmt::Display;
use std::path::Path;
use std::sync::Arc;

use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::crypto::ring;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_rustls::rustls::server::WebPkiClientVerifier;
use tokio_rustls::rustls::{RootCertStore, ServerConfig};

use crate::error::AnyError;
use crate::options::Options;

pub fn about(path: &Path, problem: impl Display) -> AnyError {
    format!("{}: {problem}", path.display()).into()
}

pub fn read(path: &Path) -> Result<Vec<u8>, AnyError> {
    std::fs::read(path).map_err(|error| about(path, error))
}

fn certificates(path: &Path) -> Result<Vec<CertificateDer<'static>>, AnyError> {
    let found: Result<Vec<_>, _> = CertificateDer::pem_slice_iter(&read(path)?).collect();
    found
        .ok()
        .filter(|found| !found.is_empty())
        .ok_or_else(|| about(path, "holds no PEM certificate"))
}

pub fn tls(options: &Options) -> Result<Option<TlsAcceptor>, AnyError> {
    let (Some(chain), Some(key_path)) = (&options.tls_certificate, &options.tls_key) else {
        return Ok(None);
    };
    #[allow(deprecated, reason = "ring has no post-quantum key exchange, but builds without CMake")]
    let provider = Arc::new(ring::default_provider());
    let callers = match &options.tls_client_ca {
        None => WebPkiClientVerifier::no_client_auth(),
        Some(path) => {
            let mut roots = RootCertStore::empty();
            for certificate in certificates(path)? {
                roots.add(certificate).map_err(|error| about(path, error))?;
            }
            // Probes have no certificate. `Auth` turns away every other caller without one.
            WebPkiClientVerifier::builder_with_provider(Arc::new(roots), Arc::clone(&provider))
                .allow_unauthenticated()
                .build()?
        }
    };
    let key = PrivateKeyDer::from_pem_slice(&read(key_path)?)
        .map_err(|_| about(key_path, "holds no unencrypted PEM private key"))?;
    let mut config = ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()?
        .with_client_cert_verifier(callers)
        .with_single_cert(certificates(chain)?, key)
        .map_err(|error| about(key_path, format_args!("does not suit the certificate: {error}")))?;
    config.alpn_protocols = vec![b"h2".into(), b"http/1.1".into()];
    Ok(Some(Arc::new(config).into()))
}
