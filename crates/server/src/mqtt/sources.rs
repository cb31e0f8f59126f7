//! How receivers speak over MQTT.

use std::borrow::Cow;

use rumqttc::Publish;
use serde::Deserialize;

use super::broker::Source;
use crate::app::App;
use crate::live::receivers::Packet;
use crate::shared::{locked, now};

impl Source {
    pub(super) fn topics(self) -> &'static [&'static str] {
        match self {
            Self::Espresense => &[
                "espresense/devices/+/+",
                "espresense/rooms/+/status",
                "espresense/rooms/+/telemetry",
            ],
            Self::Theengs => &["home/+/BTtoMQTT/#", "home/+/LWT"],
        }
    }
}

/// The keys that are read. Others, such as `irk`, are never taken out of a message.
#[derive(Deserialize)]
struct Report<'a> {
    id: Option<Cow<'a, str>>,
    name: Option<Cow<'a, str>>,
    rssi: f32,
}

/// Takes in a `message`, if it is a receiver's.
pub(super) fn read(app: &App, message: &Publish) {
    let Publish { topic, payload, retain, .. } = message;
    let levels: Vec<&str> = topic.split('/').collect();
    let (device, receiver) = match levels[..] {
        ["espresense", "rooms", receiver, "status" | "telemetry"] | ["home", receiver, "LWT"] => {
            let is_alive = !payload.eq_ignore_ascii_case(b"offline");
            // Of what the broker has retained, only a status is kept true by a last will.
            if !(*retain && levels.last() == Some(&"telemetry")) {
                locked(&app.receivers).report(receiver, is_alive, now());
            }
            return;
        }
        ["espresense", "devices", device, receiver] => (Some(device), receiver),
        ["home", receiver, "BTtoMQTT", ..] => (None, receiver),
        _ => return,
    };
    // A retained packet may be from any time.
    if let (false, Ok(Report { id, name, rssi })) = (retain, serde_json::from_slice(payload)) {
        let device = device.or(id.as_deref()).or(levels.get(3).copied()).unwrap_or_default();
        // Nobody waits for an answer. A scan that cannot be stored leaves its visit waiting, which the page shows.
        _ = app.hear([Packet {
            device,
            label: name.as_deref(),
            receiver,
            dbm: rssi,
            seconds: None,
        }]);
    }
}
