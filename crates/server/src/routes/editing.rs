//! The routes that correct a site.

use std::sync::Arc;

use axum::Json;
use axum::extract::rejection::QueryRejection;
use axum::extract::{Path, Query, Request, State};
use serde::Deserialize;
use serde_json::Value;
use site::{Edit, FloorAnchor, NewPlan, Revision, Site, label};
use survey::{Plan, Point};
use tokio::task::block_in_place;
use utoipa::{IntoParams, ToSchema};

use super::body::Body;
use super::status;
use super::surveying::{self, Visits};
use crate::app::{App, Shared};
use crate::failure::{Failure, Reply};
use crate::live::listings::DeviceList;

/// Makes a `change`, and has the model follow. One whose floors have moved gives wrong metres, so the site trains again.
fn changed(
    app: &Arc<App>,
    change: impl FnOnce(&Site) -> Result<(), site::Error>,
) -> Reply<Revision> {
    let site = app.site()?;
    block_in_place(|| {
        let plans = site.plans();
        let anchors = site.surroundings()["anchors"].take();
        change(site)?;
        let has_other_plans = plans != site.plans();
        let has_other_anchors = anchors != site.surroundings()["anchors"];
        if has_other_plans || has_other_anchors {
            app.models.place_again(site, has_other_anchors)?;
        }
        let is_misplaced = app.models.current().is_some_and(|served| !site.fits(&served.model));
        // A training that is under way has read the floors as they were.
        if has_other_plans
            && (is_misplaced || app.jobs.is_running())
            && site.check_surveyed().is_ok()
        {
            app.train();
        }
        Ok(Json(site.revision()))
    })
}

/// Makes a change that can be undone.
#[utoipa::path(post, path = "/v1/edits", request_body = Edit, responses((status = OK, body = Revision)))]
pub(crate) async fn edit(State(app): Shared, body: Body) -> Reply<Revision> {
    let edit: Edit = body.json()?;
    changed(&app, |site| site.edit(edit))
}

/// Takes the last change back.
#[utoipa::path(post, path = "/v1/undo", responses((status = OK, body = Revision)))]
pub(crate) async fn undo(State(app): Shared) -> Reply<Revision> {
    changed(&app, Site::undo)
}

/// Makes the change again that was taken back.
#[utoipa::path(post, path = "/v1/redo", responses((status = OK, body = Revision)))]
pub(crate) async fn redo(State(app): Shared) -> Reply<Revision> {
    changed(&app, Site::redo)
}

/// Removes a visit.
#[utoipa::path(delete, path = "/v1/visits/{visit}", responses((status = OK, body = Visits)))]
pub(crate) async fn remove_visit(app: Shared, Path(visit): Path<u64>) -> Reply<Visits> {
    drop(changed(&app, |site| site.edit(Edit::RemoveVisit { visit }))?);
    surveying::visits(app).await
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(crate) struct Placement {
    floor: Option<String>,
    metres_per_pixel: Option<f64>,
    /// Eight numbers with commas between them.
    common: Option<String>,
    #[serde(default)]
    new: bool,
}

/// Gives a floor its plan. The body is the picture.
#[utoipa::path(put, path = "/v1/plan", request_body(content(("image/png"), ("image/jpeg"))), params(Placement), responses((status = OK, body = Revision)))]
pub(crate) async fn plan(
    State(app): Shared,
    placement: Result<Query<Placement>, QueryRejection>,
    request: Request,
) -> Reply<Revision> {
    let Query(Placement { floor, metres_per_pixel, common, new }) =
        placement.map_err(Failure::malformed)?;
    let points = |text: String| {
        let numbers: Option<Vec<f64>> =
            text.split(',').map(|number| number.trim().parse().ok()).collect();
        let &[a, b, c, d, e, f, g, h] = &numbers.unwrap_or_default()[..] else {
            return Err(Failure::malformed(
                "`common` is eight numbers: two points of the floor, and then of the picture",
            ));
        };
        Ok([[[a, b], [c, d]], [[e, f], [g, h]]].map(|two| two.map(Point::from)))
    };
    let common = common.map(points).transpose()?;
    let floor = label(floor.map(Value::from).as_ref(), "floor")?;
    let Body(picture) = Body::within(request, Plan::LARGEST, &app).await?;
    let plan = NewPlan { floor, picture: picture.into(), metres_per_pixel, common, is_new: new };
    changed(&app, |site| site.edit(Edit::Plan(plan)))
}

#[derive(Deserialize, ToSchema)]
struct Anchors {
    anchors: Vec<FloorAnchor>,
}

/// Puts the site on the Earth.
#[utoipa::path(put, path = "/v1/anchors", request_body = Anchors, responses((status = OK, body = Revision)))]
pub(crate) async fn anchors(State(app): Shared, body: Body) -> Reply<Revision> {
    let Anchors { anchors } = body.json()?;
    let is_removal = anchors.is_empty();
    let reply = changed(&app, |site| site.edit(Edit::Anchors { anchors }))?;
    // The model may have brought anchors of its own.
    if is_removal {
        block_in_place(|| Ok::<_, Failure>(app.models.place_again(app.site()?, true)?))?;
    }
    Ok(reply)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(crate) struct Forgetting {
    #[serde(default)]
    scans: bool,
}

/// Forgets a device, and if it is asked to, deletes its visits.
#[utoipa::path(delete, path = "/v1/devices/{device}", params(Forgetting), responses((status = OK, body = DeviceList)))]
pub(crate) async fn forget(
    app: Shared,
    Path(device): Path<String>,
    forgetting: Result<Query<Forgetting>, QueryRejection>,
) -> Reply<DeviceList> {
    let Query(Forgetting { scans }) = forgetting.map_err(Failure::malformed)?;
    if scans {
        drop(changed(&app, |site| site.edit(Edit::RemoveVisitsOf { device: device.clone() }))?);
    }
    block_in_place(|| app.forget(&device))?;
    Ok(status::devices(app).await)
}
