//! The figures that `/metrics` serves.

use std::sync::atomic::AtomicU64;

use crate::gateway::{Dialect, Mode, RequestReport};
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::registry::Registry;

pub(super) const CONTENT_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

/// No label names a conversation or a model, since clients choose those and there is no end to them.
pub(super) struct Metrics {
    registry: Registry,
    requests: Family<[(&'static str, &'static str); 1], Counter>,
    occupancy: Histogram,
    last_occupancy: Gauge<f64, AtomicU64>,
    handoffs: Counter,
    briefs: Counter,
    tokens_saved: Counter,
    faults: Counter,
}

impl Metrics {
    pub(super) fn new(mode: Mode) -> Self {
        let labels = [("mode".into(), mode.as_str().into())];
        let mut metrics = Self {
            registry: Registry::with_prefix_and_labels("throughline", labels.into_iter()),
            requests: Family::default(),
            occupancy: Histogram::new((1..=10).map(|tenths| f64::from(tenths) / 10.0)),
            last_occupancy: Gauge::default(),
            handoffs: Counter::default(),
            briefs: Counter::default(),
            tokens_saved: Counter::default(),
            faults: Counter::default(),
        };
        let registry = &mut metrics.registry;
        registry.register("requests", "Requests for a model's reply", metrics.requests.clone());
        registry.register(
            "occupancy",
            "Share of the window in use after each reply",
            metrics.occupancy.clone(),
        );
        registry.register(
            "last_occupancy",
            "Share of the window in use after the latest reply",
            metrics.last_occupancy.clone(),
        );
        registry.register("handoffs", "Handoffs", metrics.handoffs.clone());
        registry.register("briefs", "Briefs added outside a handoff", metrics.briefs.clone());
        registry.register(
            "tokens_saved",
            "Input tokens that handoffs took out of answered requests",
            metrics.tokens_saved.clone(),
        );
        registry.register("faults", "Steps of the proxy's own that failed", metrics.faults.clone());
        metrics
    }

    pub(super) fn count_request(&self, dialect: Dialect, report: Option<&RequestReport>) {
        self.requests.get_or_create(&[("api", dialect.name())]).inc();
        self.handoffs.inc_by(report.is_some_and(|report| report.handoff.is_some()).into());
        self.briefs.inc_by(report.is_some_and(|report| report.briefed).into());
    }

    pub(super) fn count_reply(&self, report: &RequestReport, reported: Option<u64>) {
        let occupancy = report.window.occupancy(reported.unwrap_or(report.tokens));
        self.occupancy.observe(occupancy);
        self.last_occupancy.set(occupancy);
        self.tokens_saved.inc_by(report.saved);
    }

    pub(super) fn count_fault(&self) {
        self.faults.inc();
    }

    pub(super) fn text(&self) -> String {
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &self.registry)
            .expect("a string takes any text");
        text
    }
}
