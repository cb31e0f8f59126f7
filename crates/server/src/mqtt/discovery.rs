//! Topics, and the messages by which Home Assistant discovers entities.

use serde_json::{Map, Value, json};

/// The status of a device that has stopped sending scans.
pub(super) const SILENT: &str = "silent";
/// An entity becomes unavailable by itself after this many seconds without its state.
pub(super) const EXPIRY: u64 = 60;

/// An entity's topic of discovery, and its configuration.
pub(super) type Entity = (String, Value);

/// A name as one level of a topic, and as part of an id. One that had to change gets a checksum, so that no two meet.
pub(super) fn plain(name: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_".contains(c);
    let plain: String = name.chars().take(48).map(|c| if is_plain(c) { c } else { '_' }).collect();
    if plain == name { plain } else { format!("{plain}_{}", &store::sha256([name])[..8]) }
}

pub(super) fn availability(topic: &str) -> String {
    format!("{topic}/status")
}

/// One of the topics of a device: `state`, `recording`, `choose` or `record`.
pub(super) fn of_device(topic: &str, device: &str, which: &str) -> String {
    format!("{topic}/{}/{which}", plain(&device.to_lowercase()))
}

pub(super) fn of_room(topic: &str, room: &str) -> String {
    format!("{topic}/rooms/{}/occupancy", plain(room))
}

/// An entity of the device with this `id` and `name`.
fn entity(id: &str, name: &str, kind: &str, key: &str, mut config: Value) -> Entity {
    config["unique_id"] = json!(format!("{id}_{key}"));
    config["device"] = json!({ "identifiers": [id], "name": name, "manufacturer": "zoomloc" });
    config["origin"] = json!({ "name": "zoomloc", "sw_version": env!("CARGO_PKG_VERSION") });
    if kind.ends_with("sensor") {
        config["expire_after"] = json!(EXPIRY);
    }
    (format!("homeassistant/{kind}/{id}/{key}/config"), config)
}

fn id(topic: &str, device: &str) -> String {
    format!("{}_{}", plain(topic), plain(&device.to_lowercase()))
}

/// The topic of each entity that a `device` may have.
pub(super) fn every_entity(topic: &str, device: &str) -> impl Iterator<Item = String> {
    let row = ["room", "floor", "x", "latitude"].map(|key| (key.to_owned(), json!(0)));
    let all = [
        answers(topic, device, &row.into_iter().collect(), None),
        recording(topic, device, &[String::new()]),
    ];
    all.into_iter().flatten().map(|(topic, _)| topic)
}

/// The entities of a `device` with this `row`, whose lengths are in a `unit`.
pub(super) fn answers(
    topic: &str,
    device: &str,
    row: &Map<String, Value>,
    unit: Option<&str>,
) -> Vec<Entity> {
    let id = id(topic, device);
    let state = of_device(topic, device, "state");
    // An unfamiliar scan's room is probably wrong, and must not set off an automation.
    let if_ok = |value: &str, otherwise: &str| {
        format!("{{{{ {value} if value_json.status == 'ok' else {otherwise} }}}}")
    };
    let sensor = |key: &str, name: &str, template: String, unit: Option<Option<&str>>| {
        let mut config = json!({ "name": name, "state_topic": state, "value_template": template });
        if let Some(unit) = unit {
            config["state_class"] = json!("measurement");
            unit.inspect(|unit| config["unit_of_measurement"] = json!(unit));
        }
        entity(&id, device, "sensor", key, config)
    };
    let tracker = |key: &str, is_available: &str, mut config: Value| {
        // A tracker cannot expire. The later message counts, and that the server is back says nothing of a device.
        let server = json!({ "topic": availability(topic), "payload_available": "never" });
        let template = format!("{{{{ 'online' if {is_available} else 'offline' }}}}");
        config["availability"] = json!([server, { "topic": state, "value_template": template }]);
        config["availability_mode"] = json!("latest");
        entity(&id, device, "device_tracker", key, config)
    };
    let has = |key: &str| row.get(key).is_some_and(|value| !value.is_null());
    let is_away = format!("value_json.status in ['{SILENT}', 'no-signal']");
    let template = format!("{{{{ 'not_home' if {is_away} else 'home' }}}}");
    let presence = json!({ "name": "Presence", "state_topic": state, "value_template": template, "source_type": "router" });
    let mut all = vec![tracker("presence", "true", presence)];
    if has("room") {
        let away = format!("('not_home' if {is_away} else None)");
        all.push(sensor("room", "Room", if_ok("value_json.get('room')", &away), None));
        let percent = if_ok("(100 * (value_json.get('room_probability') or 0)) | round", "None");
        all.push(sensor("probability", "Probability", percent, Some(Some("%"))));
    }
    all.extend(
        has("floor")
            .then(|| sensor("floor", "Floor", if_ok("value_json.get('floor')", "None"), None)),
    );
    for (key, name) in [("x", "X"), ("y", "Y")].into_iter().filter(|_| has("x")) {
        all.push(sensor(key, name, if_ok(&format!("value_json.get('{key}')"), "None"), Some(unit)));
    }
    // This one keeps its last coordinates until it is given others or made unavailable.
    let location =
        json!({ "name": "Location", "json_attributes_topic": state, "source_type": "gps" });
    all.extend(has("latitude").then(|| tracker("location", "value_json.status == 'ok'", location)));
    all
}

/// The entities by which a `device` records one of the `rooms`, or a new one.
pub(super) fn recording(topic: &str, device: &str, rooms: &[String]) -> Vec<Entity> {
    let id = id(topic, device);
    let [state, choose, record] =
        ["recording", "choose", "record"].map(|which| of_device(topic, device, which));
    let chooser = |name: &str, template: &str| json!({ "name": name, "state_topic": state, "value_template": template, "command_topic": choose, "entity_category": "config" });
    let mut select = chooser("Room to record", "{{ value_json.room }}");
    select["options"] = json!(rooms);
    let progress = json!({ "name": "Recording", "state_topic": state, "value_template": "{{ value_json.progress }}", "entity_category": "diagnostic" });
    let mut all = vec![
        entity(
            &id,
            device,
            "text",
            "new_room",
            chooser("New room to record", "{{ value_json.room or '' }}"),
        ),
        entity(
            &id,
            device,
            "button",
            "record",
            json!({ "name": "Record", "command_topic": record, "entity_category": "config" }),
        ),
        entity(&id, device, "sensor", "recording", progress),
    ];
    all.extend(
        (!rooms.is_empty()).then(|| entity(&id, device, "select", "room_to_record", select)),
    );
    all
}

pub(super) fn occupancy(topic: &str, room: &str) -> Entity {
    let config =
        json!({ "name": room, "state_topic": of_room(topic, room), "device_class": "occupancy" });
    entity(&plain(topic), topic, "binary_sensor", &plain(room), config)
}
