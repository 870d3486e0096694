//! TLS, at the three levels of trust that PostgreSQL's `sslmode` offers.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{self, WebPkiSupportedAlgorithms};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme,
};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::certificate::Certificate;

#[derive(Clone)]
pub(super) struct Tls {
    pub(super) trust: Trust,
    /// A file of root certificates, in place of the system's.
    pub(super) roots: Option<PathBuf>,
    /// The client's certificate and key.
    pub(super) identity: Option<(PathBuf, PathBuf)>,
}

/// What the server's certificate must prove.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Trust {
    /// Nothing: `prefer` and `require` only encrypt.
    Anyone,
    Issuer,
    IssuerAndName,
}

impl Tls {
    pub(super) fn connector(&self) -> Result<MakeRustlsConnect> {
        let provider = Arc::new(crypto::aws_lc_rs::default_provider());
        let mut verifier = Verifier {
            trust: self.trust,
            roots: RootCertStore::empty(),
            own_roots: Vec::new(),
            algorithms: provider.signature_verification_algorithms,
        };
        if self.trust != Trust::Anyone {
            verifier.own_roots =
                self.roots.as_deref().map(certificates).transpose()?.unwrap_or_default();
            verifier.roots.add_parsable_certificates(match &self.roots {
                Some(_) => verifier.own_roots.clone(),
                None => rustls_native_certs::load_native_certs().certs,
            });
            ensure!(
                !verifier.roots.is_empty(),
                "there is no root certificate to verify the server with"
            );
        }
        let builder = ClientConfig::builder_with_provider(Arc::clone(&provider))
            .with_safe_default_protocol_versions()?
            .dangerous()
            .with_custom_certificate_verifier(Arc::new(verifier));
        let mut config = match &self.identity {
            Some((certificate, key)) => {
                let key = PrivateKeyDer::from_pem_file(key)
                    .with_context(|| format!("cannot read the key in {}", key.display()))?;
                // rustls would refuse a certificate of version 1, which only the server has to read.
                let identity = CertifiedKey::new(
                    certificates(certificate)?,
                    provider.key_provider.load_private_key(key)?,
                );
                builder.with_client_cert_resolver(Arc::new(SingleCertAndKey::from(identity)))
            }
            None => builder.with_no_client_auth(),
        };
        // A server insists on this with `sslnegotiation=direct`.
        config.alpn_protocols = vec![b"postgresql".to_vec()];
        Ok(MakeRustlsConnect::new(config))
    }
}

fn certificates(path: &Path) -> Result<Vec<CertificateDer<'static>>> {
    CertificateDer::pem_file_iter(path)
        .and_then(Iterator::collect)
        .with_context(|| format!("cannot read the certificates in {}", path.display()))
}

#[derive(Debug)]
struct Verifier {
    trust: Trust,
    roots: RootCertStore,
    /// Those in `sslrootcert`. The system's vouch only for what follows the web's rules.
    own_roots: Vec<CertificateDer<'static>>,
    algorithms: WebPkiSupportedAlgorithms,
}

impl Verifier {
    fn verify_issuer(
        &self,
        certificate: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        now: UnixTime,
    ) -> Result<(), rustls::Error> {
        let by_web_rules = ParsedCertificate::try_from(certificate).and_then(|parsed| {
            verify_server_cert_signed_by_trust_anchor(
                &parsed,
                &self.roots,
                intermediates,
                now,
                self.algorithms.all,
            )
        });
        let Err(refusal) = by_web_rules else { return Ok(()) };
        let parse = |all: &[CertificateDer<'_>]| -> Vec<_> {
            all.iter().filter_map(|der| Certificate::parse(der).ok()).collect()
        };
        if Certificate::parse(certificate)?.is_trusted(
            &parse(intermediates),
            &parse(&self.own_roots),
            now,
            &self.algorithms,
        ) {
            return Ok(());
        }
        // Its version or its being an authority is no fault here, so neither is given as the cause.
        Err(match refusal {
            rustls::Error::InvalidCertificate(CertificateError::Other(_)) => {
                CertificateError::UnknownIssuer.into()
            }
            refusal => refusal,
        })
    }

    fn verify_name(
        &self,
        certificate: &CertificateDer<'_>,
        name: &ServerName<'_>,
    ) -> Result<(), rustls::Error> {
        if self.own_roots.is_empty() {
            verify_server_name(&ParsedCertificate::try_from(certificate)?, name)
        } else if Certificate::parse(certificate)?.names(name) {
            Ok(())
        } else {
            Err(CertificateError::NotValidForName.into())
        }
    }

    /// Checks the handshake by the key alone, for a certificate that rustls will not read.
    fn verify_by_key(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        let schemes =
            self.algorithms.mapping.iter().filter(|(scheme, _)| *scheme == signature.scheme);
        let algorithms = schemes.flat_map(|(_, algorithms)| *algorithms);
        if Certificate::parse(certificate)?.has_signed(message, signature.signature(), algorithms) {
            Ok(HandshakeSignatureValid::assertion())
        } else {
            Err(CertificateError::BadSignature.into())
        }
    }
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        _ocsp_response: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        if self.trust != Trust::Anyone {
            self.verify_issuer(certificate, intermediates, now)?;
        }
        if self.trust == Trust::IssuerAndName {
            self.verify_name(certificate, name)?;
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        if ParsedCertificate::try_from(certificate).is_err() {
            return self.verify_by_key(message, certificate, signature);
        }
        crypto::verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        if ParsedCertificate::try_from(certificate).is_err() {
            return self.verify_by_key(message, certificate, signature);
        }
        crypto::verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
