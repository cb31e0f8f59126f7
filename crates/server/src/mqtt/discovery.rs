//! Topics, and the messages by which Home Assistant discovers a device.

use serde_json::{Map, Value, json};

/// The status of a device that has stopped sending scans.
pub(super) const SILENT: &str = "silent";
/// The keys of a row that become sensors, where a model gives them.
const SENSORS: [(&str, &str); 4] = [("room", "Room"), ("floor", "Floor"), ("x", "X"), ("y", "Y")];

/// A name as one level of a topic, and as part of an id. One that had to change gets a checksum, so that no two meet.
fn plain(name: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_".contains(c);
    let plain: String = name.chars().take(48).map(|c| if is_plain(c) { c } else { '_' }).collect();
    if plain == name { plain } else { format!("{plain}_{}", &store::sha256([name])[..8]) }
}

pub(super) fn availability(topic: &str) -> String {
    format!("{topic}/status")
}

pub(super) fn state(topic: &str, device: &str) -> String {
    format!("{topic}/{}/state", plain(device))
}

/// The topic of each entity that a device may have.
pub(super) fn every_entity(topic: &str, device: &str) -> impl Iterator<Item = String> {
    let keys = SENSORS.map(|(key, _)| key).into_iter().chain(["latitude", "device"]);
    let row = keys.map(|key| (key.to_owned(), json!(0))).collect();
    entities(topic, device, &row).into_iter().map(|(topic, _)| topic)
}

/// The topic and the configuration of each entity that a device with this `row` has.
pub(super) fn entities(
    topic: &str,
    device: &str,
    row: &Map<String, Value>,
) -> Vec<(String, Value)> {
    let id = format!("{}_{}", plain(topic), plain(device));
    let state = state(topic, device);
    let entity = |kind: &str, key: &str, is_available: &str, mut config: Value| {
        config["unique_id"] = json!(format!("{id}_{key}"));
        let template =
            format!("{{{{ 'online' if value_json.status {is_available} else 'offline' }}}}");
        // The later message counts. That the server is back says nothing of a device, which may have left meanwhile.
        let server = json!({ "topic": availability(topic), "payload_available": "never" });
        config["availability"] = json!([server, { "topic": state, "value_template": template }]);
        config["availability_mode"] = json!("latest");
        config["device"] =
            json!({ "identifiers": [id], "name": row["device"], "manufacturer": "zoomloc" });
        config["origin"] = json!({ "name": "zoomloc", "sw_version": env!("CARGO_PKG_VERSION") });
        (format!("homeassistant/{kind}/{id}/{key}/config"), config)
    };
    let sensor = |(key, name): (&str, &str)| {
        // An unfamiliar scan's room is probably wrong, and must not set off an automation.
        let template =
            format!("{{{{ value_json.get('{key}') if value_json.status == 'ok' else None }}}}");
        let mut config = json!({ "name": name, "state_topic": state, "value_template": template });
        if key == "room" {
            config["json_attributes_topic"] = json!(state);
        }
        entity("sensor", key, &format!("!= '{SILENT}'"), config)
    };
    let has = |key: &str| row.get(key).is_some_and(|value| !value.is_null());
    // A tracker keeps its last coordinates until it is given others or made unavailable.
    let tracker = has("latitude").then(|| {
        entity(
            "device_tracker",
            "location",
            "== 'ok'",
            json!({ "name": "Location", "json_attributes_topic": state, "source_type": "gps" }),
        )
    });
    SENSORS.into_iter().filter(|sensor| has(sensor.0)).map(sensor).chain(tracker).collect()
}
