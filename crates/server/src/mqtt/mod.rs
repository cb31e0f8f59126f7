//! Publishes tracked devices over MQTT. An answer only leaves its row in a table, which a thread sends when it can.

mod broker;
mod discovery;

use std::collections::{HashMap, HashSet};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

pub use broker::Broker;
use rumqttc::{Client, ClientError, Connection, Event, LastWill, Packet, QoS};
use serde_json::{Map, Value, json};

use crate::shared::locked;

const PAUSE: Duration = Duration::from_millis(50);
const RETRY: Duration = Duration::from_secs(1);
/// A row that has waited this long for the broker would mislead.
const OUTDATED: Duration = Duration::from_secs(60);
/// A device that has sent nothing for this long is said to be silent.
const SILENCE: Duration = Duration::from_secs(300);
/// Devices that wait, and messages of discovery that are remembered as sent.
const MOST: usize = 100_000;

type Row = Map<String, Value>;

pub(crate) struct Publisher(Arc<Outbox>);

#[derive(Default)]
struct Outbox {
    /// Each device's newest row.
    rows: Mutex<HashMap<String, (Instant, Row)>>,
    /// The devices whose entities are to be removed.
    forgotten: Mutex<HashSet<String>>,
    /// The number of the connection that is open, or 0.
    connection: AtomicU64,
}

impl Publisher {
    /// A device is silent at the latest when it has been `idle` for long enough to be forgotten.
    pub fn start(Broker { mut options, topic }: Broker, idle: Duration, note: fn(&str)) -> Self {
        // The broker says this for us however the process ends.
        options.set_last_will(LastWill::new(
            discovery::availability(&topic),
            "offline",
            QoS::AtLeastOnce,
            true,
        ));
        let ((client, connection), outbox) = (Client::new(options, 64), Arc::<Outbox>::default());
        let [first, second] = [(); 2].map(|()| Arc::downgrade(&outbox));
        std::thread::spawn(move || stay_connected(connection, &first, note));
        std::thread::spawn(move || send(&client, &topic, SILENCE.min(idle), &second));
        Self(outbox)
    }

    /// Removes the entities of a `device`, whose name is in lower case.
    pub fn forget(&self, device: &str) {
        locked(&self.0.rows).remove(device);
        let mut forgotten = locked(&self.0.forgotten);
        if forgotten.len() < MOST {
            forgotten.insert(device.into());
        }
    }

    /// `metres` are in one of the row's units, if the site is on the Earth.
    pub fn publish(&self, device: &str, row: &Row, metres: Option<f64>) {
        let mut row = row.clone();
        row.insert("device".into(), device.into());
        if let Some(((lat, lon), radius)) = row
            .get("lat")
            .zip(row.get("lon"))
            .zip(row["radius"].as_f64())
            .filter(|_| row["status"] == "ok")
        {
            // Under the names that Home Assistant's trackers read.
            let place = [
                ("latitude", lat.clone()),
                ("longitude", lon.clone()),
                ("gps_accuracy", json!((radius * metres.unwrap_or(1.0)).ceil())),
            ];
            row.extend(place.map(|(key, value)| (key.to_owned(), value)));
        }
        let mut rows = locked(&self.0.rows);
        if rows.len() < MOST {
            rows.insert(device.to_lowercase(), (Instant::now(), row));
        }
    }
}

fn stay_connected(mut connection: Connection, outbox: &Weak<Outbox>, note: fn(&str)) {
    let mut connections = 0;
    let mut complaint = String::new();
    for event in connection.iter() {
        let Some(outbox) = outbox.upgrade() else { return };
        match event {
            Ok(Event::Incoming(Packet::ConnAck(_))) => {
                (connections, complaint) = (connections + 1, String::new());
                outbox.connection.store(connections, Relaxed);
                note("connected to the MQTT broker");
            }
            Ok(_) => {}
            Err(error) => {
                outbox.connection.store(0, Relaxed);
                if std::mem::replace(&mut complaint, error.to_string()) != complaint {
                    note(&format!("warning: no MQTT broker, and trying again: {complaint}"));
                }
                std::thread::sleep(RETRY);
            }
        }
    }
}

fn send(
    client: &Client,
    topic: &str,
    silence: Duration,
    outbox: &Weak<Outbox>,
) -> Result<(), Box<ClientError>> {
    let mut greeted = 0;
    let mut announced = HashSet::new();
    let mut heard = HashMap::new();
    while let Some(outbox) = outbox.upgrade() {
        std::thread::sleep(PAUSE);
        let connection = outbox.connection.load(Relaxed);
        locked(&outbox.rows).retain(|_, row| row.0.elapsed() < OUTDATED);
        if connection == 0 {
            continue;
        }
        // A broker that has restarted may have lost what it retained.
        if std::mem::replace(&mut greeted, connection) != connection || announced.len() > MOST {
            announced.clear();
            client.publish(discovery::availability(topic), QoS::AtLeastOnce, true, "online")?;
        }
        // Never retained, since a broker writes what it retains to its disk.
        let publish = |device: &str, row: Value| {
            client.publish(discovery::state(topic, device), QoS::AtMostOnce, false, row.to_string())
        };
        let forgotten = std::mem::take(&mut *locked(&outbox.forgotten));
        for device in forgotten {
            heard.remove(&device);
            for entity in discovery::every_entity(topic, &device) {
                announced.remove(&entity);
                // An empty configuration removes the entity, and what the broker retains of it.
                client.publish(entity, QoS::AtLeastOnce, true, "")?;
            }
        }
        let rows = std::mem::take(&mut *locked(&outbox.rows));
        for (device, (time, row)) in rows {
            for (entity, config) in discovery::entities(topic, &device, &row) {
                if announced.insert(entity.clone()) {
                    client.publish(entity, QoS::AtLeastOnce, true, config.to_string())?;
                }
            }
            publish(&device, row.into())?;
            heard.insert(device, time);
        }
        for (device, _) in heard.extract_if(|_, time| time.elapsed() > silence) {
            publish(&device, json!({ "status": discovery::SILENT }))?;
        }
    }
    Ok(())
}
