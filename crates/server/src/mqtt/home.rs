//! What Home Assistant is shown: where each device is, which rooms are occupied, and the recording of a room.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use site::{Visit, label};

use super::board::{Board, Sent};
use super::discovery;
use super::mailbox::Row;
use crate::app::App;
use crate::shared::locked;

/// A device that scans by itself is silent after this long, and one that receivers listen for after the second.
const SILENCE: Duration = Duration::from_secs(300);
const FOLLOWED_SILENCE: Duration = Duration::from_secs(60);
/// One odd packet may fill several scans, and the first scans lack some receivers. So a followed device is shown as
/// unfamiliar only once it has been for this long.
const DOUBT: Duration = Duration::from_secs(20);
/// After a start, no room is said to be empty for this long, while a followed device has yet to be heard.
const SETTLING: Duration = Duration::from_secs(10);
/// The scans that one press of the button records.
const RECORDED_SCANS: usize = 90;

struct Whereabouts {
    /// When it got the answer that is shown.
    heard: Instant,
    room: Option<String>,
    is_silent: bool,
}

/// The room that is chosen for a device, and how its recording stands.
#[derive(Default)]
struct Recording {
    room: Option<String>,
    is_going: bool,
    outcome: Option<String>,
}

pub(super) struct Home {
    pub board: Board,
    topic: String,
    started: Instant,
    /// By the devices' names in lower case.
    devices: HashMap<String, Whereabouts>,
    /// Since when each followed device has been unfamiliar.
    doubted: HashMap<String, Instant>,
    recordings: HashMap<String, Recording>,
    rooms: BTreeSet<String>,
}

impl Home {
    pub fn new(board: Board, topic: String) -> Self {
        Self {
            board,
            topic,
            started: Instant::now(),
            devices: HashMap::new(),
            doubted: HashMap::new(),
            recordings: HashMap::new(),
            rooms: BTreeSet::new(),
        }
    }

    /// Shows the `row` that a `device` was given at a time.
    pub fn answer(&mut self, app: &App, device: String, heard: Instant, row: Row) -> Sent {
        if row["status"] != "unfamiliar" {
            self.doubted.remove(&device);
        } else if locked(&app.receivers).id_of(&device).is_some()
            && self.doubted.entry(device.clone()).or_insert(heard).elapsed() < DOUBT
        {
            return Ok(());
        }
        let is_in_metres = app.models.site.is_some()
            || app
                .models
                .current()
                .is_some_and(|served| served.model.runtime.frame().unit() == "m");
        let name = row["device"].as_str().unwrap_or(&device);
        let entities = discovery::answers(&self.topic, name, &row, is_in_metres.then_some("m"));
        let room = row
            .get("room")
            .and_then(Value::as_str)
            .filter(|_| row["status"] == "ok")
            .map(Into::into);
        let state = discovery::of_device(&self.topic, &device, "state");
        self.devices.insert(device, Whereabouts { heard, room, is_silent: false });
        self.board.post(state, entities, Value::from(row).to_string(), true)
    }

    pub fn forget(&mut self, device: &str) -> Sent {
        self.devices.remove(device);
        self.doubted.remove(device);
        self.recordings.remove(device);
        for which in ["state", "recording"] {
            self.board.take_down(&discovery::of_device(&self.topic, device, which));
        }
        self.board.remove(discovery::every_entity(&self.topic, device))
    }

    /// Carries out what Home Assistant has sent to a `topic`.
    pub fn obey(&mut self, app: &App, topic: &str, text: String) {
        let Some(site) = &app.models.site else { return };
        let is_for =
            |device: &str, which: &str| topic == discovery::of_device(&self.topic, device, which);
        for device in locked(&app.receivers).followed() {
            let recording = self.recordings.entry(device.to_lowercase()).or_default();
            if is_for(&device, "choose") {
                let room = label(Some(&text.clone().into()), "room");
                recording.outcome = room.as_ref().err().map(ToString::to_string);
                recording.room = room.ok().flatten();
            } else if is_for(&device, "record") && recording.room.is_none() {
                recording.outcome = Some("Choose a room first".into());
            } else if is_for(&device, "record") {
                let begun = site.begin(
                    Visit { device, room: recording.room.clone(), ..Visit::default() },
                    RECORDED_SCANS,
                );
                recording.is_going = begun.is_ok();
                recording.outcome = begun.err().map(|error| error.to_string());
            }
        }
    }

    /// Shows what has changed with time, or with the model.
    pub fn update(&mut self, app: &Arc<App>) -> Sent {
        let followed = locked(&app.receivers).followed();
        let served = app.models.current();
        let rooms = served.iter().flat_map(|served| served.model.runtime.rooms());
        let rooms: BTreeSet<String> =
            rooms.filter_map(|cell| Some(cell.room.as_deref()?.into())).collect();
        self.show_silence(&followed, !rooms.is_empty(), app.limits.idle)?;
        self.show_occupancy(rooms)?;
        self.show_recordings(app, &followed)
    }

    fn show_silence(&mut self, followed: &[String], has_rooms: bool, idle: Duration) -> Sent {
        let names: HashMap<String, &String> =
            followed.iter().map(|name| (name.to_lowercase(), name)).collect();
        for device in names.keys() {
            // One that is away when the server starts is said to be, once it has had its time to be heard.
            self.devices.entry(device.clone()).or_insert(Whereabouts {
                heard: Instant::now(),
                room: None,
                is_silent: false,
            });
        }
        for (device, last) in &mut self.devices {
            let name = names.get(device);
            let silence = idle.min(if name.is_some() { FOLLOWED_SILENCE } else { SILENCE });
            if !last.is_silent && last.heard.elapsed() > silence {
                last.is_silent = true;
                last.room = None;
                self.doubted.remove(device);
                let row = [("room".into(), json!(has_rooms.then_some("")))].into_iter().collect();
                let entities = name.map(|name| discovery::answers(&self.topic, name, &row, None));
                let state = json!({ "status": discovery::SILENT }).to_string();
                self.board.post(
                    discovery::of_device(&self.topic, device, "state"),
                    entities.unwrap_or_default(),
                    state,
                    true,
                )?;
            }
        }
        let is_gone = |device: &String, last: &mut Whereabouts| {
            last.is_silent && last.heard.elapsed() > idle && !names.contains_key(device)
        };
        for (device, _) in self.devices.extract_if(is_gone) {
            self.board.take_down(&discovery::of_device(&self.topic, &device, "state"));
        }
        Ok(())
    }

    fn show_occupancy(&mut self, rooms: BTreeSet<String>) -> Sent {
        for room in self.rooms.difference(&rooms) {
            let entities = self.board.take_down(&discovery::of_room(&self.topic, room));
            self.board.remove(entities)?;
        }
        let occupied: BTreeSet<&String> =
            self.devices.values().filter_map(|last| last.room.as_ref()).collect();
        let is_awaited = |last: &Whereabouts| last.room.is_none() && !last.is_silent;
        let is_settling =
            self.started.elapsed() < SETTLING && self.devices.values().any(is_awaited);
        for room in &rooms {
            let entity =
                (!self.rooms.contains(room)).then(|| discovery::occupancy(&self.topic, room));
            let state = if occupied.contains(room) {
                "ON"
            } else if is_settling {
                ""
            } else {
                "OFF"
            };
            self.board.post(
                discovery::of_room(&self.topic, room),
                Vec::from_iter(entity),
                state.into(),
                false,
            )?;
        }
        self.rooms = rooms;
        Ok(())
    }

    fn show_recordings(&mut self, app: &Arc<App>, followed: &[String]) -> Sent {
        let Some(site) = app.models.site.as_ref().filter(|_| !followed.is_empty()) else {
            return Ok(());
        };
        let surveyed = site.rooms();
        for device in followed {
            let recording = self.recordings.entry(device.to_lowercase()).or_default();
            let progress = site.progress(device);
            if recording.is_going && progress.is_none() {
                recording.is_going = false;
                // Whoever records from Home Assistant has no button to train with.
                if surveyed.len() > 1 {
                    app.train();
                } else {
                    recording.outcome = Some("Now record a second room".into());
                }
            }
            let progress = progress
                .map(|[scans, wanted]| format!("{}%", 100 * scans / wanted.max(1) / 10 * 10));
            let idle = if app.jobs.is_running() { "Training" } else { "Ready" };
            let state = json!({ "room": recording.room, "progress": progress.as_deref().or(recording.outcome.as_deref()).unwrap_or(idle) });
            let options: BTreeSet<String> =
                surveyed.iter().chain(&recording.room).cloned().collect();
            let entities = discovery::recording(&self.topic, device, &Vec::from_iter(options));
            self.board.post(
                discovery::of_device(&self.topic, device, "recording"),
                entities,
                state.to_string(),
                false,
            )?;
        }
        Ok(())
    }
}
