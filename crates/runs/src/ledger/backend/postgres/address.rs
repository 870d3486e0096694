//! The URL of a shared ledger.

use std::path::PathBuf;
use std::time::Duration;
use std::{env, fmt};

use anyhow::{Context, Result, anyhow, bail};
use percent_encoding::percent_decode_str;
use throughline_base::Hint;
use tokio_postgres::Config;
use tokio_postgres::config::{Host, SslMode};

use super::tls::{Tls, Trust};

const DEFAULT_CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// A parsed `postgres://` URL. It is displayed without its user, password and options.
#[derive(Clone)]
pub struct Address {
    pub(super) config: Config,
    pub(super) tls: Tls,
}

impl Address {
    /// No error quotes the URL, which may hold a password.
    pub fn parse(url: &str) -> Result<Self> {
        let url = url.trim();
        if !url.starts_with("postgres://") && !url.starts_with("postgresql://") {
            return Err(anyhow!("it is not a PostgreSQL URL"))
                .hint("write it as postgres://USER:PASSWORD@HOST/DATABASE");
        }
        // The rest of such a password would be taken for the host, and shown in messages.
        let is_in_option =
            url.split_once('@').is_some_and(|(before, _)| before.contains("password="));
        if url.matches('@').count() > 1 || is_in_option {
            return Err(anyhow!("it holds a stray `@`"))
                .hint("write an `@` in the user or the password as %40");
        }

        // The client does not know libpq's TLS options, so they are taken out here.
        let options_start = url.find('@').unwrap_or(0);
        let (base, options) = match url[options_start..].find('?') {
            Some(offset) => (&url[..options_start + offset], &url[options_start + offset + 1..]),
            None => (url, ""),
        };
        let mut tls_options = TlsOptions::from_environment();
        let mut others = Vec::new();
        for option in options.split('&').filter(|option| !option.is_empty()) {
            let (name, value) = option.split_once('=').unwrap_or((option, ""));
            match tls_options.field(name) {
                Some(field) => *field = Some(percent_decode_str(value).decode_utf8()?.into_owned()),
                None => others.push(option),
            }
        }
        let mut config: Config = format!("{base}?{}", others.join("&"))
            .parse()
            .map_err(|error| describe_bad_url(&error, options))
            .hint("percent-encode any `/`, `?`, `&` or `%` in the password")?;
        if config.get_hosts().is_empty() && config.get_hostaddrs().is_empty() {
            bail!("it names no host");
        }
        if config.get_password().is_none()
            && let Ok(password) = env::var("PGPASSWORD")
        {
            config.password(password);
        }
        let (mode, tls) = tls_options.resolve()?;
        config.ssl_mode(mode);
        Ok(Self { config, tls })
    }

    /// For each host. It is also how long to wait for a server that is full or starting.
    pub(super) fn connect_timeout(&self) -> Duration {
        self.config.get_connect_timeout().copied().unwrap_or(DEFAULT_CONNECT_TIMEOUT)
    }

    pub fn password(&self) -> Option<&str> {
        str::from_utf8(self.config.get_password()?).ok()
    }
}

/// The client names an unknown option, which may be the tail of a password given as an option.
fn describe_bad_url(error: &tokio_postgres::Error, options: &str) -> anyhow::Error {
    match std::error::Error::source(error) {
        Some(cause) if !options.contains("password=") => anyhow!("{cause}"),
        _ => anyhow!("it is not a valid PostgreSQL URL"),
    }
}

impl fmt::Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.config.get_hosts().first(), self.config.get_hostaddrs().first()) {
            (Some(Host::Tcp(name)), _) => write!(formatter, "{name}")?,
            (Some(Host::Unix(folder)), _) => write!(formatter, "{}", folder.display())?,
            (None, Some(address)) => write!(formatter, "{address}")?,
            (None, None) => {}
        }
        if let Some(port) = self.config.get_ports().first() {
            write!(formatter, ":{port}")?;
        }
        self.config.get_dbname().map_or(Ok(()), |name| write!(formatter, "/{name}"))
    }
}

struct TlsOptions {
    mode: Option<String>,
    root_certificate: Option<String>,
    certificate: Option<String>,
    key: Option<String>,
}

impl TlsOptions {
    fn from_environment() -> Self {
        let read = |name| env::var(name).ok().filter(|value| !value.is_empty());
        Self {
            mode: read("PGSSLMODE"),
            root_certificate: read("PGSSLROOTCERT"),
            certificate: read("PGSSLCERT"),
            key: read("PGSSLKEY"),
        }
    }

    fn field(&mut self, name: &str) -> Option<&mut Option<String>> {
        match name {
            "sslmode" => Some(&mut self.mode),
            "sslrootcert" => Some(&mut self.root_certificate),
            "sslcert" => Some(&mut self.certificate),
            "sslkey" => Some(&mut self.key),
            _ => None,
        }
    }

    /// Follows libpq: naming a root certificate turns verification on, and `system` asks for all of it.
    fn resolve(self) -> Result<(SslMode, Tls)> {
        let wants_system = self.root_certificate.as_deref() == Some("system");
        let roots = if wants_system { None } else { self.root_certificate.map(PathBuf::from) };
        let implied = if roots.is_some() { Trust::Issuer } else { Trust::Anyone };
        let (mode, trust) = match self.mode.as_deref() {
            Some("verify-full") => (SslMode::Require, Trust::IssuerAndName),
            None if wants_system => (SslMode::Require, Trust::IssuerAndName),
            Some(_) if wants_system => bail!("sslrootcert=system needs sslmode=verify-full"),
            Some("verify-ca") if roots.is_none() => {
                bail!("sslmode=verify-ca needs a file in sslrootcert")
            }
            Some("verify-ca" | "require") => (SslMode::Require, implied),
            None | Some("prefer" | "allow") => (SslMode::Prefer, implied),
            Some("disable") => (SslMode::Disable, Trust::Anyone),
            Some(_) => {
                bail!("sslmode must be disable, allow, prefer, require, verify-ca or verify-full")
            }
        };
        let identity = match self.certificate {
            Some(certificate) => {
                Some((certificate.into(), self.key.context("sslcert needs sslkey")?.into()))
            }
            None => None,
        };
        Ok((mode, Tls { trust, roots, identity }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn is_shown_without_credentials() {
        let address =
            Address::parse("postgresql://ci:p%40ss?w0rd@db.internal:6432/ops?connect_timeout=3")
                .unwrap();
        assert_eq!(address.to_string(), "db.internal:6432/ops");
        assert_eq!(address.password(), Some("p@ss?w0rd"));
    }

    #[test]
    fn no_error_quotes_the_password() {
        for url in [
            "mysql://ci:hunter2@db/ops",
            "postgres://ci:a@hunter2@db/ops",
            "postgres://ci:hunter2@db:port/ops",
            "postgres://ci:hunter2@db/ops?colour=red",
            "postgres://ci:hunter2@db/ops?sslmode=hunter2",
            "postgres://db/ops?password=a&hunter2=b",
            "postgres://ci:hunter2/ops",
            "postgres://db/ops?user=ci&password=p@hunter2",
            "postgres://ci:hunter2@/ops",
        ] {
            let error = Address::parse(url).err().unwrap();
            assert!(!format!("{error:#} {error:?}").contains("hunter2"), "{error:?}");
        }
    }

    #[test]
    fn tls_options_mean_what_they_mean_to_libpq() {
        for (options, mode, trust) in [
            ("sslmode=prefer", SslMode::Prefer, Trust::Anyone),
            ("sslmode=disable", SslMode::Disable, Trust::Anyone),
            ("sslmode=require", SslMode::Require, Trust::Anyone),
            ("sslmode=require&sslrootcert=%2Fca.pem", SslMode::Require, Trust::Issuer),
            ("sslmode=verify-ca&sslrootcert=/ca.pem", SslMode::Require, Trust::Issuer),
            ("sslmode=verify-full", SslMode::Require, Trust::IssuerAndName),
            ("sslrootcert=system", SslMode::Require, Trust::IssuerAndName),
        ] {
            let address = Address::parse(&format!("postgres://ci@db/ops?{options}")).unwrap();
            assert_eq!(
                (address.config.get_ssl_mode(), address.tls.trust),
                (mode, trust),
                "{options}"
            );
        }
    }
}
