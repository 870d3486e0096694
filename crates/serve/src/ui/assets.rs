//! The page's files.

use axum::Router;
use axum::http::header::CONTENT_TYPE;
use axum::response::Html;
use axum::routing::get;

const FOLDER: &str = "/assets/";

macro_rules! embedded {
    ($($name:literal),* $(,)?) => {
        [$(($name, include_str!(concat!("assets/", $name)))),*]
    };
}

pub(super) fn routes() -> Router {
    let files = embedded![
        "api.js",
        "changes.js",
        "charts/curve.js",
        "charts/frame.js",
        "charts/occupancy.js",
        "charts/timeline.js",
        "dom.js",
        "editor.js",
        "format.js",
        "icon.svg",
        "live.js",
        "main.js",
        "masthead.js",
        "pages/activity.js",
        "pages/conversations.js",
        "pages/curves.js",
        "pages/effects.js",
        "pages/job.js",
        "pages/jobs.js",
        "pages/judge.js",
        "pages/overview.js",
        "pages/review.js",
        "pages/rule.js",
        "pages/rules.js",
        "pages/run.js",
        "pages/trial.js",
        "slips.js",
        "style/base.css",
        "style/charts.css",
        "style/pages.css",
        "style/widgets.css",
        "widgets.js",
    ];
    let page = Router::new().route("/", get(Html(include_str!("assets/index.html"))));
    files.into_iter().fold(page, |router, (name, text)| {
        router.route(&format!("{FOLDER}{name}"), get(([(CONTENT_TYPE, media_type(name))], text)))
    })
}

/// These files are the same for everyone, and a module cannot pass the token on to its imports.
pub(super) fn is_public(path: &str) -> bool {
    path.starts_with(FOLDER)
}

fn media_type(name: &str) -> &'static str {
    match name.rsplit('.').next() {
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    }
}
