//! Which project a folder belongs to.
//!
//! A checkout that was moved within its file system is provably the same one and keeps its project.
//! A clone or a copy only looks the same, so it becomes a project of its own, until the
//! user links it or sets it apart. Meanwhile it uses the rules of its original, but not its ledger.

use std::path::Path;

use anyhow::Result;
use throughline_base::Digest;
use throughline_store::Store;
use throughline_store::projects::KnownCheckout;

use super::checkout::Checkout;
use super::{KnownProject, projects};
use crate::Environment;

const ID_LENGTH: usize = 10;

/// The checkout that `folder` is in and its project, which is registered on first sight.
pub(super) fn locate(
    store: &Store,
    environment: &Environment,
    folder: &Path,
) -> Result<(Checkout, KnownProject)> {
    let mut checkout = Checkout::discover(folder)?;
    if checkout.git_folder.is_none() {
        let enclosing = enclosing_folder(store, environment, &checkout.root)?;
        if let Some(top) = enclosing.or_else(|| Some(checkout.release()?.1)) {
            checkout = Checkout::plain(top);
        }
    }
    let project = match &environment.project {
        Some(name) => named(store, name)?,
        None => match store.checkout_at(&checkout.root.to_string_lossy())? {
            Some(known)
                if known.identity == checkout.identity() && knows_link(store, &checkout)? =>
            {
                known.project
            }
            _ => {
                let project = store.write(|| register(store, &checkout))?;
                // This starts git, once, where there is no quicker way to recognise a clone.
                if checkout.remote().is_none() {
                    projects::note_traits(store, &project.id, &checkout)?;
                }
                project
            }
        },
    };
    Ok((checkout, project))
}

/// Outside git, a folder belongs to the nearest one above it that has rules. The home folder and
/// the temporary folder hold unrelated work, so they adopt nothing.
fn enclosing_folder<'a>(
    store: &Store,
    environment: &Environment,
    folder: &'a Path,
) -> Result<Option<&'a Path>> {
    let shared = [environment.user_home.clone(), std::env::temp_dir()]
        .map(|path| path.canonicalize().unwrap_or(path));
    for candidate in
        folder.ancestors().take_while(|above| !shared.iter().any(|path| path.starts_with(above)))
    {
        if let Some(known) = store.checkout_at(&candidate.to_string_lossy())?
            && (candidate == folder || store.has_rules(&known.project.id)?)
        {
            return Ok(Some(candidate));
        }
    }
    Ok(None)
}

/// A release may have been seen before its deploy's link led to it.
fn knows_link(store: &Store, checkout: &Checkout) -> Result<bool> {
    let Some((link, _)) = checkout.release() else { return Ok(true) };
    Ok(store.checkout_at(&link.to_string_lossy())?.is_some())
}

fn named(store: &Store, name: &str) -> Result<KnownProject> {
    if let Some(project) = store.project_called(name)? {
        return Ok(project);
    }
    let project = KnownProject {
        id: Digest::of(["name", name]).id(ID_LENGTH).into(),
        name: Some(name.to_owned()),
    };
    store.write(|| store.save_project(&project))?;
    Ok(project)
}

fn register(store: &Store, checkout: &Checkout) -> Result<KnownProject> {
    let (path, identity) = (checkout.root.to_string_lossy().into_owned(), checkout.identity());
    let remote = checkout.remote().map(projects::remote_trait);
    let link = checkout.release().map(|(link, _)| link.to_string_lossy().into_owned());
    let known = match (store.checkout_at(&path)?, &link) {
        (None, Some(link)) => store.checkout_at(link)?,
        (known, _) => known,
    };
    let project = match (moved_from(store, &path, identity.as_deref())?, known) {
        (Some(old), _) => {
            store.remove_checkout(&old.path)?;
            old.project
        }
        (None, Some(known))
            if !projects::is_another_repository(store, &known.project, checkout)? =>
        {
            known.project
        }
        (None, _) => {
            let id = Digest::of([&path, identity.as_deref().unwrap_or_default()]).id(ID_LENGTH);
            store.project_called(&id)?.unwrap_or(KnownProject { id: id.into(), name: None })
        }
    };
    store.save_project(&project)?;
    if let Some(remote) = remote {
        store.add_trait(&project.id, &remote)?;
    }
    if let Some(path) = link {
        store.save_checkout(&KnownCheckout { path, project: project.clone(), identity: None })?;
    }
    store.save_checkout(&KnownCheckout { path, project: project.clone(), identity })?;
    Ok(project)
}

/// The record of this very folder under a path where it no longer is.
fn moved_from(store: &Store, path: &str, identity: Option<&str>) -> Result<Option<KnownCheckout>> {
    let Some(identity) = identity else { return Ok(None) };
    let is_still_there = |old: &KnownCheckout| {
        Checkout::discover(old.path.as_ref()).is_ok_and(|there| {
            there.root == Path::new(&old.path) && there.identity() == old.identity
        })
    };
    Ok(store
        .checkouts_with_identity(identity)?
        .into_iter()
        .find(|old| old.path != path && !is_still_there(old)))
}
