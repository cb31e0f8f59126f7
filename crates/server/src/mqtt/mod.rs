//! The link to an MQTT broker. An answer only leaves its row in a table, which a thread sends when it can.

mod board;
mod broker;
mod discovery;
mod home;
mod sources;

use std::collections::{HashMap, HashSet};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

use board::{Board, Sent};
pub use broker::Broker;
use home::Home;
use rumqttc::{Client, Connection, Event, LastWill, Packet, Publish, QoS};
use serde_json::{Map, Value, json};
pub use sources::Source;

use crate::app::App;
use crate::shared::locked;

const PAUSE: Duration = Duration::from_millis(50);
/// What changes with time is looked at this often.
const UPDATES: Duration = Duration::from_millis(250);
const RETRY: Duration = Duration::from_secs(1);
/// A row that has waited this long for the broker would mislead.
const OUTDATED: Duration = Duration::from_secs(60);
/// Devices that wait, and commands.
const MOST: usize = 100_000;
const MOST_COMMANDS: usize = 100;
/// Where Home Assistant says that it has started.
const BIRTH: &str = "homeassistant/status";

type Row = Map<String, Value>;

#[derive(Default)]
pub(crate) struct Link(Arc<Mailbox>);

#[derive(Default)]
struct Mailbox {
    /// Each device's newest row.
    rows: Mutex<HashMap<String, (Instant, Row)>>,
    /// The devices whose entities are to be removed.
    forgotten: Mutex<HashSet<String>>,
    /// What Home Assistant has sent, with its topic.
    commands: Mutex<Vec<(String, String)>>,
    /// The number of the connection that is open, or 0.
    connection: AtomicU64,
    /// Whether all must be said again.
    is_doubted: AtomicBool,
}

impl Link {
    pub fn start(&self, broker: Broker, app: &Arc<App>, note: fn(&str)) {
        let Broker { mut options, topic, sources } = broker;
        let status = discovery::availability(&topic);
        // The broker says this for us however the process ends.
        options.set_last_will(LastWill::new(&status, "offline", QoS::AtLeastOnce, true));
        let mut wanted = vec![
            status.clone(),
            BIRTH.into(),
            format!("{topic}/+/choose"),
            format!("{topic}/+/record"),
        ];
        wanted.extend(
            sources.iter().flat_map(|source| source.topics()).map(|topic| topic.to_string()),
        );
        let (client, connection) = Client::new(options, 64);
        let home = Home::new(Board::new(client), topic);
        let shared = || (self.0.clone(), Arc::downgrade(app), status.clone());
        let (mailbox, app, status) = shared();
        std::thread::spawn(move || mailbox.listen(connection, &app, &status, note));
        let (mailbox, app, status) = shared();
        std::thread::spawn(move || mailbox.send(home, &app, &status, &wanted));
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
            .zip(row.get("radius").and_then(Value::as_f64))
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

impl Mailbox {
    fn listen(&self, mut connection: Connection, app: &Weak<App>, status: &str, note: fn(&str)) {
        let mut connections = 0;
        let mut complaint = String::new();
        for event in connection.iter() {
            let Some(app) = app.upgrade() else { return };
            match event {
                Ok(Event::Incoming(Packet::ConnAck(_))) => {
                    connections += 1;
                    complaint.clear();
                    self.connection.store(connections, Relaxed);
                    note("connected to the MQTT broker");
                }
                Ok(Event::Incoming(Packet::Publish(message))) => self.sort(&app, message, status),
                Ok(_) => {}
                Err(error) => {
                    drop(app);
                    self.connection.store(0, Relaxed);
                    if std::mem::replace(&mut complaint, error.to_string()) != complaint {
                        note(&format!("warning: no MQTT broker, and trying again: {complaint}"));
                    }
                    std::thread::sleep(RETRY);
                }
            }
        }
    }

    fn sort(&self, app: &App, message: Publish, status: &str) {
        let Publish { topic, payload, retain, .. } = &message;
        // The will of an earlier run, or of another server, may come after our greeting.
        if topic == status && payload == "offline" || topic == BIRTH && payload == "online" {
            self.is_doubted.store(true, Relaxed);
        }
        sources::read(app, &message);
        let is_command = topic.ends_with("/choose") || topic.ends_with("/record");
        // A retained command would be carried out again at every start.
        if is_command && !retain && locked(&self.commands).len() < MOST_COMMANDS {
            locked(&self.commands).push((topic.clone(), String::from_utf8_lossy(payload).into()));
        }
    }

    fn send(&self, mut home: Home, app: &Weak<App>, status: &str, wanted: &[String]) -> Sent {
        let mut greeted = 0;
        let mut updated = Instant::now();
        loop {
            std::thread::sleep(PAUSE);
            let Some(app) = app.upgrade() else { return Ok(()) };
            let connection = self.connection.load(Relaxed);
            locked(&self.rows).retain(|_, row| row.0.elapsed() < OUTDATED);
            if connection == 0 {
                continue;
            }
            let is_new = std::mem::replace(&mut greeted, connection) != connection;
            if is_new {
                wanted.iter().try_for_each(|topic| {
                    home.board.client.subscribe(topic, QoS::AtMostOnce).map_err(Box::new)
                })?;
            }
            let forgotten = std::mem::take(&mut *locked(&self.forgotten));
            forgotten.iter().try_for_each(|device| home.forget(device))?;
            let rows = std::mem::take(&mut *locked(&self.rows));
            rows.into_iter()
                .try_for_each(|(device, (heard, row))| home.answer(&app, device, heard, row))?;
            let commands = std::mem::take(&mut *locked(&self.commands));
            commands.into_iter().for_each(|(topic, text)| home.obey(&app, &topic, text));
            // A device may have left while the broker was away, so this comes before anything is said again.
            if is_new || updated.elapsed() > UPDATES {
                updated = Instant::now();
                home.update(&app)?;
                home.board.repeat()?;
            }
            if self.is_doubted.swap(false, Relaxed) || is_new {
                home.board.client.publish(status, QoS::AtLeastOnce, true, "online")?;
                home.board.start_again()?;
            }
        }
    }
}
