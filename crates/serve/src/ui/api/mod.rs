//! What the page reads and changes. This is private to the page, whose `types.js` mirrors it.

mod activity;
mod changes;
mod conversations;
mod jobs;
mod review;
mod rules;
mod trial;

use std::path::PathBuf;

use anyhow::Result;
use axum::extract::Query;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodRouter, get, post};
use axum::{Json, Router};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use throughline_engine::context::Handoffs;
use throughline_engine::pause::Pause;
use throughline_engine::rulebook::InstructionFiles;
use throughline_engine::session::inbox;
use throughline_engine::{Access, Environment, Project, context, explain, judge, status};

/// The project is opened anew for each request, so the page follows the branch and the settings.
#[derive(Clone)]
pub(super) struct Api {
    pub(super) environment: Environment,
    pub(super) folder: PathBuf,
}

pub(super) fn routes(api: Api) -> Router {
    Router::new()
        .route("/project", api.read(header))
        .route("/status", api.read(status::status))
        .route("/rules", api.read(rules::list))
        .route("/rule", api.read_one(rules::detail))
        .route("/questions", api.read(review::queue))
        .route("/change", api.take(changes::make))
        .route("/log", api.take(activity::log))
        .route("/judge", api.read(activity::judging))
        .route("/trial", api.take(trial::run))
        .route("/conversations", api.read(conversations::list))
        .route("/conversation", api.read_one(conversations::detail))
        .route("/handoff", api.read_one(|project, id| Handoffs::new(project).expand(id)))
        .route("/curves", api.read(|project| context::curves(project, &[], None)))
        .route("/jobs", api.read(jobs::list))
        .route("/job", api.read_one(jobs::one))
        .route("/run", api.read_one(jobs::run))
        .route("/next-brief", api.read_one(jobs::next_brief))
        .route("/effects", api.read(jobs::effects))
        .route("/unknown-effects", api.read(jobs::unknown_effects))
}

#[derive(Deserialize)]
struct Chosen {
    id: String,
}

impl Api {
    fn read<T: Serialize + 'static>(&self, work: fn(&Project) -> Result<T>) -> MethodRouter {
        let api = self.clone();
        get(move || api.answer(work))
    }

    fn read_one<T: Serialize + 'static>(
        &self,
        work: fn(&Project, &str) -> Result<T>,
    ) -> MethodRouter {
        let api = self.clone();
        get(move |Query(Chosen { id })| api.answer(move |project| work(project, &id)))
    }

    fn take<Body, T>(&self, work: fn(&Project, Body) -> Result<T>) -> MethodRouter
    where
        Body: DeserializeOwned + Send + 'static,
        T: Serialize + 'static,
    {
        let api = self.clone();
        post(move |Json(body)| api.answer(move |project| work(project, body)))
    }

    async fn answer<T: Serialize>(
        self,
        work: impl FnOnce(&Project) -> Result<T> + Send + 'static,
    ) -> Response {
        let answered = tokio::task::spawn_blocking(move || {
            let project = inbox::open_project(self.environment, &self.folder, Access::Command)?;
            Ok(Json(work(&project)?).into_response())
        });
        let refuse = |error| (StatusCode::UNPROCESSABLE_ENTITY, explain(&error)).into_response();
        answered.await.map_err(anyhow::Error::from).flatten().unwrap_or_else(refuse)
    }
}

#[derive(Serialize)]
struct Header {
    name: String,
    branch: Option<String>,
    now: Timestamp,
    /// The zone in which the terminal shows times and reads dates: its name, or else its offset.
    zone: String,
    paused_until: Option<Timestamp>,
    to_review: usize,
}

fn header(project: &Project) -> Result<Header> {
    InstructionFiles::new(project).follow(&[])?;
    let zone = TimeZone::system();
    let offset = || project.now().to_zoned_datetime(zone.clone()).strftime("%:z").to_string();
    Ok(Header {
        zone: zone.iana_name().map_or_else(offset, str::to_owned),
        paused_until: Pause::new(project).until()?,
        name: project.title(),
        branch: project.checkout.branch.clone(),
        now: project.now(),
        to_review: judge::questions(project, |_| ())?.len(),
    })
}
