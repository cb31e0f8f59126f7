//! `GET /openapi.json`. Each route brings its own description, and here is what they share.

use utoipa::openapi::path::Operation;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityRequirement, SecurityScheme};
use utoipa::openapi::{Content, Info, OpenApi, Ref, RefOr, ResponseBuilder};
use utoipa::{PartialSchema, ToSchema};

use crate::failure::Refusal;

/// Says of every route of the `api` that it takes the token, and how it refuses.
pub(super) fn guarded(api: &mut OpenApi) {
    let components = api.components.get_or_insert_default();
    components
        .add_security_scheme("token", SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer)));
    let mut schemas = vec![(Refusal::name().into(), Refusal::schema())];
    Refusal::schemas(&mut schemas);
    components.schemas.extend(schemas);
    let body = Content::new(Some(Ref::from_schema_name(Refusal::name())));
    let refusal =
        ResponseBuilder::new().description("A refusal").content("application/json", body).build();
    for operation in operations(api) {
        operation.security = Some(vec![SecurityRequirement::new("token", [""; 0])]);
        operation.responses.responses.insert("default".into(), refusal.clone().into());
    }
}

pub(super) fn document(mut api: OpenApi) -> String {
    api.info = Info::new("zoomloc", env!("CARGO_PKG_VERSION"));
    // The format wants a description of every reply, and a route's summary has said what there is to say.
    for reply in
        operations(&mut api).flat_map(|operation| operation.responses.responses.values_mut())
    {
        if let RefOr::T(reply) = reply
            && reply.description.is_empty()
        {
            reply.description = "Done".into();
        }
    }
    api.to_json().expect("a description is plain data")
}

fn operations(api: &mut OpenApi) -> impl Iterator<Item = &mut Operation> {
    let paths = api.paths.paths.values_mut();
    paths
        .flat_map(|path| [&mut path.get, &mut path.post, &mut path.put, &mut path.delete])
        .flatten()
}
