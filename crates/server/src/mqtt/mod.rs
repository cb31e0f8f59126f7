//! The link to an MQTT broker. One thread listens, and another sends.

mod board;
mod broker;
mod discovery;
mod home;
pub(crate) mod mailbox;
mod sources;

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use board::{Board, Sent};
pub use broker::{Broker, Source};
use home::Home;
use mailbox::Mailbox;
use rumqttc::{Client, Connection, Event, LastWill, Packet, Publish, QoS};

use crate::app::App;
use crate::shared::locked;

const PAUSE: Duration = Duration::from_millis(50);
/// What changes with time is looked at this often.
const UPDATES: Duration = Duration::from_millis(250);
const RETRY: Duration = Duration::from_secs(1);
/// A row that has waited this long for the broker would mislead.
const OUTDATED: Duration = Duration::from_secs(60);
/// Commands that wait.
const MOST_COMMANDS: usize = 100;
/// Where Home Assistant says that it has started.
const BIRTH: &str = "homeassistant/status";

impl Mailbox {
    pub fn start(self: &Arc<Self>, broker: Broker, app: &Arc<App>, note: fn(&str)) {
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
        let shared = || (self.clone(), Arc::downgrade(app), status.clone());
        let (mailbox, app, status) = shared();
        std::thread::spawn(move || mailbox.listen(connection, &app, &status, note));
        let (mailbox, app, status) = shared();
        std::thread::spawn(move || mailbox.send(home, &app, &status, &wanted));
    }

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
