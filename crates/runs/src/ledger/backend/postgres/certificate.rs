//! The certificates that libpq accepts and the web's rules do not: version 1, self-signed ones, and
//! those that have a common name and no other. PostgreSQL's own manual makes all three.

use std::net::IpAddr;

use rustls::crypto::WebPkiSupportedAlgorithms;
use rustls::pki_types::{ServerName, SignatureVerificationAlgorithm, UnixTime};
use rustls::{CertificateError, Error};
use x509_cert::der::oid::AssociatedOid;
use x509_cert::der::oid::db::{rfc4519, rfc5280};
use x509_cert::der::{Decode, Encode};
use x509_cert::ext::pkix::name::GeneralName;
use x509_cert::ext::pkix::{
    BasicConstraints, ExtendedKeyUsage, KeyUsage, NameConstraints, SubjectAltName,
};
use x509_cert::spki::AlgorithmIdentifierOwned;
use x509_cert::{TbsCertificate, Version};

const MAX_INTERMEDIATES: usize = 6;

pub(super) struct Certificate(x509_cert::Certificate);

impl Certificate {
    pub(super) fn parse(der: &[u8]) -> Result<Self, Error> {
        x509_cert::Certificate::from_der(der)
            .map(Self)
            .map_err(|_| CertificateError::BadEncoding.into())
    }

    /// Whether its key made `signature`, by one of `algorithms`.
    pub(super) fn has_signed<'a>(
        &self,
        message: &[u8],
        signature: &[u8],
        algorithms: impl IntoIterator<Item = &'a &'static dyn SignatureVerificationAlgorithm>,
    ) -> bool {
        let key = &self.fields().subject_public_key_info;
        algorithms.into_iter().any(|algorithm| {
            is_algorithm(&key.algorithm, &algorithm.public_key_alg_id())
                && algorithm
                    .verify_signature(key.subject_public_key.raw_bytes(), message, signature)
                    .is_ok()
        })
    }

    /// Whether it is a server's, and is one of `roots` or was issued under one.
    pub(super) fn is_trusted(
        &self,
        intermediates: &[Self],
        roots: &[Self],
        now: UnixTime,
        algorithms: &WebPkiSupportedAlgorithms,
    ) -> bool {
        let is_usable = |it: &Self| it.is_valid_at(now) && it.is_understood() && it.may_serve();
        if !is_usable(self) {
            return false;
        }
        if roots.iter().any(|root| root.0 == self.0) {
            return true;
        }
        let mut subject = self;
        for below in 0..=MAX_INTERMEDIATES {
            let issued = |it: &Self| is_usable(it) && it.has_issued(subject, algorithms);
            // A root is trusted by the user's word, and one of version 1 has no way to say more.
            let is_old = |root: &Self| root.fields().version == Version::V1;
            if roots.iter().any(|root| (is_old(root) || root.may_issue(below)) && issued(root)) {
                return true;
            }
            let Some(issuer) = intermediates.iter().find(|it| it.may_issue(below) && issued(it))
            else {
                return false;
            };
            subject = issuer;
        }
        false
    }

    /// As in libpq, the common name counts if there is no alternative name of the host's kind.
    pub(super) fn names(&self, server: &ServerName<'_>) -> bool {
        let Ok(alternatives) = self.fields().get::<SubjectAltName>() else { return false };
        let host = server.to_str();
        let address = host.parse::<IpAddr>().ok();
        let mut has_own_kind = false;
        for name in alternatives.iter().flat_map(|(_, names)| &names.0) {
            let is_match = match (name, address) {
                (GeneralName::DnsName(name), _) => {
                    has_own_kind |= address.is_none();
                    is_name_of(name.as_str(), &host)
                }
                (GeneralName::IpAddress(octets), Some(address)) => {
                    has_own_kind = true;
                    match address {
                        IpAddr::V4(address) => octets.as_bytes() == address.octets(),
                        IpAddr::V6(address) => octets.as_bytes() == address.octets(),
                    }
                }
                _ => false,
            };
            if is_match {
                return true;
            }
        }
        let mut attributes = self.fields().subject.0.iter().flat_map(|part| part.0.iter());
        let common_name = attributes.find(|attribute| attribute.oid == rfc4519::COMMON_NAME);
        let common_name =
            common_name.and_then(|attribute| str::from_utf8(attribute.value.value()).ok());
        !has_own_kind && common_name.is_some_and(|name| is_name_of(name, &host))
    }

    fn has_issued(&self, subject: &Self, algorithms: &WebPkiSupportedAlgorithms) -> bool {
        let Ok(signed) = subject.fields().to_der() else { return false };
        let named = algorithms
            .all
            .iter()
            .filter(|it| is_algorithm(&subject.0.signature_algorithm, &it.signature_alg_id()));
        self.fields().subject == subject.fields().issuer
            && self.has_signed(&signed, subject.0.signature.raw_bytes(), named)
    }

    /// Whether it is an authority that may have `below` others under it.
    fn may_issue(&self, below: usize) -> bool {
        let Ok(Some((_, constraints))) = self.fields().get::<BasicConstraints>() else {
            return false;
        };
        constraints.ca
            && constraints.path_len_constraint.is_none_or(|most| below <= most.into())
            && self
                .fields()
                .get::<KeyUsage>()
                .is_ok_and(|it| it.is_none_or(|(_, usage)| usage.key_cert_sign()))
    }

    fn may_serve(&self) -> bool {
        let uses = self.fields().get::<ExtendedKeyUsage>();
        uses.is_ok_and(|it| it.is_none_or(|(_, uses)| uses.0.contains(&rfc5280::ID_KP_SERVER_AUTH)))
    }

    /// Whether it has no restriction that is left unchecked here.
    fn is_understood(&self) -> bool {
        let checked =
            [BasicConstraints::OID, ExtendedKeyUsage::OID, KeyUsage::OID, SubjectAltName::OID];
        self.fields().extensions.iter().flatten().all(|extension| {
            checked.contains(&extension.extn_id)
                || !(extension.critical || extension.extn_id == NameConstraints::OID)
        })
    }

    fn is_valid_at(&self, now: UnixTime) -> bool {
        let validity = self.fields().validity;
        let [first, last] =
            [validity.not_before, validity.not_after].map(|it| it.to_unix_duration().as_secs());
        (first..=last).contains(&now.as_secs())
    }

    fn fields(&self) -> &TbsCertificate {
        &self.0.tbs_certificate
    }
}

/// `contents` is an identifier's encoding without its outer header.
fn is_algorithm(identifier: &AlgorithmIdentifierOwned, contents: &[u8]) -> bool {
    let (Ok(name), Ok(parameters)) = (identifier.oid.to_der(), identifier.parameters.to_der())
    else {
        return false;
    };
    [name, parameters].concat() == contents
}

/// A leading `*` stands for one label.
fn is_name_of(name: &str, host: &str) -> bool {
    match (name.strip_prefix("*."), host.split_once('.')) {
        (Some(domain), Some((_, rest))) => domain.eq_ignore_ascii_case(rest),
        _ => name.eq_ignore_ascii_case(host),
    }
}
