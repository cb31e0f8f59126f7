//! Every route, and who may use it.

use std::sync::Arc;

use axum::Router;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::middleware::{from_fn_with_state, map_response};
use axum::routing::{get, post};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::{
    access, editing, find3, find3_clients, geolocate, locate, openapi, packets, page, status,
    surveying, training,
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
    let mut guarded = OpenApiRouter::new()
        .routes(routes!(locate::locate))
        .routes(routes!(locate::smooth))
        .routes(routes!(geolocate::geolocate))
        .routes(routes!(geolocate::as_google))
        .routes(routes!(status::devices))
        .routes(routes!(editing::forget))
        .routes(routes!(packets::packets))
        .routes(routes!(packets::receivers))
        .routes(routes!(packets::follow))
        .routes(routes!(status::status))
        .routes(routes!(training::heal))
        .routes(routes!(training::restore))
        .routes(routes!(status::metrics))
        // These serve the page alone and change with it, so they are not described.
        .route("/page/survey", get(page::survey))
        .route("/page/plans/{key}", get(page::plan))
        .route("/page/tests/{number}", get(page::test_scan))
        .route("/page/scan", post(page::pasted_scan));
    // The page's own files hold no data, so they need no token.
    let mut open = OpenApiRouter::from(page::files()).routes(routes!(status::health));
    if app.models.site.is_some() {
        guarded = guarded
            .routes(routes!(training::train))
            .routes(routes!(surveying::visits, surveying::begin))
            .routes(routes!(editing::remove_visit))
            .routes(routes!(surveying::end))
            .routes(routes!(editing::plan))
            .routes(routes!(editing::anchors))
            .routes(routes!(editing::edit))
            .routes(routes!(editing::undo))
            .routes(routes!(editing::redo))
            .routes(routes!(surveying::transmitters))
            .routes(routes!(training::use_model));
        // These check access themselves, since the token may be the family's name.
        open = open
            .routes(routes!(find3::data))
            .routes(routes!(find3::passive))
            .routes(routes!(find3::passive_settings))
            .routes(routes!(find3_clients::location))
            .routes(routes!(find3_clients::basic))
            .routes(routes!(find3_clients::locations))
            .routes(routes!(find3_clients::view))
            .routes(routes!(find3_clients::ping))
            .routes(routes!(find3_clients::now));
    }
    openapi::guarded(guarded.get_openapi_mut());
    let (router, api) = guarded
        .route_layer(from_fn_with_state(app.clone(), access::guard))
        .merge(open)
        .split_for_parts();
    let document = openapi::document(api);
    router
        .route("/openapi.json", get(async || ([(CONTENT_TYPE, "application/json")], document)))
        .fallback(async || {
            Failure::new(StatusCode::NOT_FOUND, "noSuchPath", "There is nothing at this path")
        })
        .layer(map_response(access::add_security_headers))
        .layer(from_fn_with_state(app.clone(), access::close_without_token))
        .layer(from_fn_with_state(app.clone(), status::measure))
        .with_state(app)
}
