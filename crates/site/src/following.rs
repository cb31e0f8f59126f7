//! The devices that a site follows among all that its fixed receivers hear.

use std::collections::BTreeMap;
use std::io;

use serde::{Deserialize, Serialize};

use crate::Site;

const FILE: &str = "following.json";

/// What a site remembers of its packets. Nothing in it is about a device that is not followed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Following {
    /// The name of each device, by what the receivers call it.
    pub devices: BTreeMap<String, String>,
    /// The least seconds that its scans look back, once any have been recorded from packets.
    pub window: Option<f64>,
}

impl Site {
    /// What it follows.
    pub fn following(&self) -> io::Result<Following> {
        let bytes = self.folder.read(FILE)?.unwrap_or("{}".into());
        serde_json::from_slice(&bytes).map_err(|error| io::Error::other(format!("{FILE}: {error}")))
    }

    /// Changes that, on the disk.
    pub fn change_following(&self, change: impl FnOnce(&mut Following)) -> io::Result<()> {
        let _one_at_a_time = self.state();
        let before = self.following()?;
        let mut after = before.clone();
        change(&mut after);
        if after == before {
            Ok(())
        } else {
            self.folder.write(FILE, &serde_json::to_vec_pretty(&after)?)
        }
    }
}
