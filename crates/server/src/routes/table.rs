//! Every route, and who may use it.

use std::sync::Arc;

use axum::Router;
use axum::http::StatusCode;
use axum::middleware::{from_fn_with_state, map_response};
use axum::routing::{delete, get, post, put};

use super::{
    access, editing, find3, find3_clients, geolocate, locate, packets, page, status, surveying,
    training,
};
use crate::app::App;
use crate::failure::Failure;
use crate::{Models, Outlets, Service};

impl<M: Into<Models>> Service<M> {
    /// The routes without a socket. Whoever listens with them must call [`check_access`](crate::check_access) first.
    pub fn into_router(self) -> std::io::Result<Router> {
        App::start(self, &Outlets::default()).map(router)
    }
}

pub(crate) fn router(app: Arc<App>) -> Router {
    app.resume_training();
    let mut guarded = Router::new()
        .route("/v1/locate", post(locate::locate))
        .route("/v1/smooth", post(locate::smooth))
        .route("/v1/geolocate", post(geolocate::geolocate))
        .route("/geolocation/v1/geolocate", post(geolocate::geolocate))
        .route("/v1/devices", get(status::devices))
        .route("/v1/devices/{device}", delete(editing::forget))
        .route("/v1/packets", post(packets::packets))
        .route("/v1/receivers", get(packets::receivers))
        .route("/v1/following", post(packets::follow))
        .route("/v1/status", get(status::status))
        .route("/v1/heal", post(training::heal))
        .route("/v1/restore", post(training::restore))
        .route("/metrics", get(status::metrics))
        .route("/page/survey", get(page::survey))
        .route("/page/plans/{key}", get(page::plan))
        .route("/page/tests/{number}", get(page::test_scan))
        .route("/page/scan", post(page::pasted_scan));
    // The page's own files hold no data, so they need no token.
    let mut open = page::files().route("/healthz", get(async || "ok\n"));
    if app.models.site.is_some() {
        guarded = guarded
            .route("/v1/train", post(training::train))
            .route("/v1/visits", get(surveying::visits).post(surveying::begin))
            .route("/v1/visits/{visit}", delete(editing::remove_visit))
            .route("/v1/visits/{visit}/end", post(surveying::end))
            .route("/v1/plan", put(editing::plan))
            .route("/v1/anchors", put(editing::anchors))
            .route("/v1/edits", post(editing::edit))
            .route("/v1/undo", post(editing::undo))
            .route("/v1/redo", post(editing::redo))
            .route("/v1/transmitters", get(surveying::transmitters))
            .route("/v1/models/{number}/use", post(training::restore));
        // These check access themselves, since the token may be the family's name.
        open = open
            .route("/data", post(find3::data))
            .route("/api/v1/location/{family}/{device}", get(find3_clients::location))
            .route("/api/v1/location_basic/{family}/{device}", get(find3_clients::basic))
            .route("/api/v1/locations/{family}", get(find3_clients::locations))
            .route("/view/location/{family}/{device}", get(find3_clients::view))
            .route("/passive", post(find3::passive))
            .route("/api/v1/settings/passive", post(find3::passive_settings))
            .route("/ping", get(async || "pong"))
            .route("/now", get(async || format!("{:.0}", 1e3 * crate::shared::now())));
    }
    guarded
        .route_layer(from_fn_with_state(app.clone(), access::guard))
        .merge(open)
        .fallback(async || {
            Failure::new(StatusCode::NOT_FOUND, "noSuchPath", "There is nothing at this path")
        })
        .layer(map_response(access::add_security_headers))
        .layer(from_fn_with_state(app.clone(), access::close_without_token))
        .layer(from_fn_with_state(app.clone(), status::measure))
        .with_state(app)
}
