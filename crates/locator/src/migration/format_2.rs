//! Format 2. It holds all that today's does, under other names, but for the matcher. So only `zoom` is calibrated again.

use agent::Agent;
use belief::{Layout, Motion};
use runtime::Movement;
use runtime::calibration::{Blur, Calibration, Scale, Tempering};
use runtime::zoom::{Graph, Input};
use runtime::{Conventions, Fitted, Knn, PackedSurvey, Predictor, Runtime};
use serde::Deserialize;
use serde_json::{Value, json};
use store::Archive;
use survey::{AccessPoints, Cell, Frame, Label, Level, Survey};

use super::networks;
use crate::{Error, HeldOut, Method, Report, Settings, TrainingFile, train};

#[derive(Deserialize)]
struct Header {
    access_points: AccessPoints,
    /// A frame, or `rooms` where the survey has no positions.
    frame: Value,
    labels: Vec<(Level, Label)>,
    sources: Vec<TrainingFile>,
    findings: Vec<String>,
    lift: Option<f32>,
    is_healed: bool,
}

#[derive(Deserialize)]
struct OfPoints {
    held_out: HeldOut,
    scale: Scale,
    blur: Blur,
    levels: Tempering,
    least_familiarity: f64,
    room_narrowing: f64,
    movement: [(Motion, f64); 2],
}

#[derive(Deserialize)]
struct OfRooms {
    held_out: HeldOut,
    motion: Motion,
    tempering: Tempering,
    mismatch: f64,
    least_familiarity: f64,
}

pub(super) fn upgrade(settings: &mut Settings, archive: &mut Archive) -> Result<(), Error> {
    let Header { access_points, frame, sources, findings, lift, is_healed, .. } =
        survey("", archive)?;
    if is_healed {
        survey("original.", archive)?;
    }
    let frame = Frame::deserialize(frame).unwrap_or_default();
    let conventions = Conventions {
        window: None,
        access_points,
        frame,
        off_the_earth: Vec::new(),
        missing: settings.missing,
        lift,
    };
    let packed = PackedSurvey::load("scans", archive)?;
    let survey = conventions.lifted_survey(packed.unpack(&conventions));
    let (mut calibration, held_out) = match survey.has_positions() {
        true => of_points(archive.get_json("calibration")?),
        false => of_rooms(archive.get_json("calibration")?),
    };
    let fitted = match settings.method {
        Method::Zoom => zoom(settings, &survey, archive)?,
        _ => by_neighbours(settings, &survey, archive)?,
    };
    if matches!(fitted, Fitted::Zoom(_)) {
        // Only times show how devices move, and a model keeps none.
        let Calibration { track, smooth, .. } = calibration;
        calibration = Calibration {
            track,
            smooth,
            ..train::calibrate(settings, &survey.clone().into(), &|_| true)?.0
        };
    }
    let predictor = Predictor::new(fitted, &survey)?;
    Runtime::new(conventions, predictor, calibration).save(&packed, archive);
    // Joining a newer survey also counted as healing, and left a finding.
    let is_joined = findings.iter().any(|finding| finding.contains("newer survey"));
    let has_learned_in_use = archive.has("original.scans.rooms") && !is_joined;
    archive.put_json(
        "report",
        &Report { sources, findings, held_out, has_learned_in_use, ..Report::default() },
    );
    Ok(())
}

/// Rewrites the survey whose entries begin with `prefix`, and gives its header.
fn survey(prefix: &str, archive: &mut Archive) -> Result<Header, store::Error> {
    let header: Header = archive.get_json(&format!("{prefix}survey"))?;
    let rooms = header.labels.iter().cloned().map(|(level, room)| Cell { level, room });
    archive.put_json(&format!("{prefix}scans.rooms"), &rooms.collect::<Vec<_>>());
    if header.frame == "rooms" {
        archive.put::<f64>(&format!("{prefix}scans.positions"), &[]);
    }
    Ok(header)
}

fn of_points(old: OfPoints) -> (Calibration, HeldOut) {
    let OfPoints { scale, blur, levels: tempering, least_familiarity, room_narrowing, .. } = old;
    let [track, smooth] =
        old.movement.map(|(motion, width)| Movement { motion, width, stride: None });
    (
        Calibration { tempering, scale, blur, least_familiarity, room_narrowing, track, smooth },
        old.held_out,
    )
}

fn of_rooms(old: OfRooms) -> (Calibration, HeldOut) {
    let movement = Movement { motion: old.motion, width: 1.0, stride: None };
    let calibration = Calibration {
        tempering: old.tempering,
        scale: Scale { error: 0.0, mismatch: old.mismatch, growth: 0.0 },
        blur: Blur([(1.0, 0.0), (0.0, 0.0)]),
        least_familiarity: old.least_familiarity,
        room_narrowing: 1.0,
        track: movement,
        smooth: movement,
    };
    (calibration, old.held_out)
}

fn zoom(settings: &mut Settings, survey: &Survey, archive: &mut Archive) -> Result<Fitted, Error> {
    if survey.has_positions() {
        let (_layout, input, _fusion): (Value, Input, Value) = archive.get_json("zoom")?;
        return networks::with_matcher(
            &mut settings.zoom,
            survey,
            input,
            Graph::load(archive)?,
            archive,
        );
    }
    archive.put_json("method", &json!({ "rooms": settings.knn }));
    let layout = Layout::of(survey).ok_or(runtime::Error::Knn(knn_init::Error::Empty))?;
    Ok(Fitted::load(&layout, || survey.clone(), archive)?)
}

/// `knn` or `paper`, which formats 1 and 2 store alike.
pub(super) fn by_neighbours(
    settings: &Settings,
    survey: &Survey,
    archive: &Archive,
) -> Result<Fitted, Error> {
    let knn = Knn::new(settings.knn, survey)?.into();
    Ok(match settings.method {
        Method::Paper => Fitted::Paper(
            Agent::load(&settings.agent(), survey, archive)?.into_policy()?.into(),
            knn,
        ),
        _ => Fitted::Knn(knn),
    })
}
