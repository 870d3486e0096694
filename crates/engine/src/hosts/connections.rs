//! Which hosts are connected to which projects.
//!
//! This is a file beside the store, so that `uninstall` and `doctor` work when the store does not.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use throughline_base::{Hint, files};
use throughline_hosts::Host;
use throughline_hosts::install::Receipts;

use crate::project::{Checkout, ProjectId};
use crate::{Environment, Project};

pub(crate) const FILE_NAME: &str = "hosts.json";

/// A hook, which has no use for the receipts, reads them as [`serde::de::IgnoredAny`].
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Connections<R = Receipts> {
    pub(crate) connections: Vec<Connection>,
    pub(crate) receipts: R,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Connection {
    pub(crate) host: Host,
    /// `None` for every project.
    pub(crate) project: Option<ConnectedProject>,
    /// The path by which the host starts throughline.
    pub(crate) program: String,
    pub(crate) since: Timestamp,
}

/// The id outlasts a move, and the path a lost store or a change of `THROUGHLINE_PROJECT`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct ConnectedProject {
    pub(crate) id: ProjectId,
    pub(crate) root: PathBuf,
}

impl<R: Default + serde::de::DeserializeOwned> Connections<R> {
    pub(crate) fn load(environment: &Environment) -> Result<Self> {
        let path = environment.home.join(FILE_NAME);
        let Some(text) = files::read_optional_text(&path)? else {
            return Ok(Self { connections: Vec::new(), receipts: R::default() });
        };
        serde_json::from_str(&text)
            .with_context(|| format!("cannot read {}", path.display()))
            .hint("move it away and run `throughline init` again")
    }

    /// How a host is connected to a project. The id is unknown while the store is closed.
    pub(crate) fn find(
        &self,
        host: Host,
        checkout: &Checkout,
        id: Option<&ProjectId>,
    ) -> Option<&Connection> {
        self.connections.iter().find(|it| it.host == host && it.covers(checkout, id))
    }
}

impl Connections {
    pub(crate) fn save(&self, environment: &Environment) -> Result<()> {
        files::create_private_folder(&environment.home)?;
        let path = environment.home.join(FILE_NAME);
        files::write_atomic(&path, serde_json::to_string(self)?)?;
        Ok(fs_err::set_permissions(&path, PermissionsExt::from_mode(0o600))?)
    }
}

impl Connection {
    pub(crate) fn covers(&self, checkout: &Checkout, id: Option<&ProjectId>) -> bool {
        let is_at = |root: &Path| match checkout.git_folder {
            Some(_) => checkout.root == root,
            None => checkout.root.starts_with(root),
        };
        self.project.as_ref().is_none_or(|project| is_at(&project.root) || Some(&project.id) == id)
    }
}

/// The hosts that `init` has connected to this project, or to all projects.
pub fn connected_hosts(project: &Project) -> Result<Vec<Host>> {
    let connections = Connections::<serde::de::IgnoredAny>::load(&project.environment)?;
    let is_connected =
        |host: &Host| connections.find(*host, &project.checkout, Some(&project.own_id)).is_some();
    Ok(Host::ALL.into_iter().filter(is_connected).collect())
}
