//! Keeps Home Assistant told. A state is never retained, since a broker writes what it retains to its disk. So each is
//! said again: once its entities have been discovered, when the other side is back, and before it expires.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use rumqttc::{Client, ClientError, QoS};

use super::discovery::{EXPIRY, Entity};

const HEARTBEAT: Duration = Duration::from_secs(EXPIRY / 3);
/// The first repeat waits this long, and each later one twice as long as the one before.
const FIRST_REPEAT: Duration = Duration::from_secs(1);

pub(super) type Sent = Result<(), Box<ClientError>>;

/// One topic of state, and the entities that read it.
struct Notice {
    configs: HashMap<String, String>,
    state: String,
    said: Instant,
    pause: Duration,
}

impl Notice {
    /// An empty state is one that is not known yet.
    fn say(&mut self, client: &Client, topic: &str) -> Sent {
        self.said = Instant::now();
        if !self.state.is_empty() {
            client.publish(topic, QoS::AtMostOnce, false, self.state.clone())?;
        }
        Ok(())
    }
}

pub(super) struct Board {
    pub client: Client,
    notices: HashMap<String, Notice>,
}

impl Board {
    pub fn new(client: Client) -> Self {
        Self { client, notices: HashMap::new() }
    }

    /// Announces those `entities` that are new or have changed, and publishes the `state` if it has or is `news`.
    pub fn post(
        &mut self,
        topic: String,
        entities: Vec<Entity>,
        state: String,
        is_news: bool,
    ) -> Sent {
        let empty = || Notice {
            configs: HashMap::new(),
            state: String::new(),
            said: Instant::now(),
            pause: HEARTBEAT,
        };
        let notice = self.notices.entry(topic.clone()).or_insert_with(empty);
        for (entity, config) in entities {
            let config = config.to_string();
            if notice.configs.get(&entity) != Some(&config) {
                self.client.publish(&entity, QoS::AtLeastOnce, true, config.clone())?;
                notice.configs.insert(entity, config);
                notice.pause = FIRST_REPEAT;
            }
        }
        if is_news || notice.state != state {
            notice.state = state;
            notice.say(&self.client, &topic)?;
        }
        Ok(())
    }

    /// Stops saying a state, so that its entities expire. Gives their topics.
    pub fn take_down(&mut self, topic: &str) -> Vec<String> {
        self.notices
            .remove(topic)
            .into_iter()
            .flat_map(|notice| notice.configs.into_keys())
            .collect()
    }

    /// An empty configuration removes an entity, and what the broker retains of it.
    pub fn remove(&self, entities: impl IntoIterator<Item = String>) -> Sent {
        entities
            .into_iter()
            .try_for_each(|entity| Ok(self.client.publish(entity, QoS::AtLeastOnce, true, "")?))
    }

    /// For a broker or a Home Assistant that may have lost it all.
    pub fn start_again(&mut self) -> Sent {
        for (topic, notice) in &mut self.notices {
            for (entity, config) in &notice.configs {
                self.client.publish(entity, QoS::AtLeastOnce, true, config.clone())?;
            }
            notice.say(&self.client, topic)?;
            notice.pause = FIRST_REPEAT;
        }
        Ok(())
    }

    /// Says those states again whose time has come.
    pub fn repeat(&mut self) -> Sent {
        let now = Instant::now();
        for (topic, notice) in
            self.notices.iter_mut().filter(|(_, notice)| notice.said + notice.pause < now)
        {
            notice.say(&self.client, topic)?;
            notice.pause = HEARTBEAT.min(2 * notice.pause);
        }
        Ok(())
    }
}
