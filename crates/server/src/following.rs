//! Follows devices among all that fixed receivers hear.

use site::Posted;

use crate::app::App;
use crate::failure::Failure;
use crate::live::receivers::{Due, Packet, USUAL_WINDOW, id};
use crate::shared::{locked, now};
use crate::taking::Made;

impl App {
    /// Follows a `device`, and gives its name. Without a new `name` it keeps the one it has. A site may `remember` it.
    pub fn follow(
        &self,
        device: &str,
        name: Option<&str>,
        remember: bool,
    ) -> Result<String, Failure> {
        let mut receivers = locked(&self.receivers);
        let id = receivers.id_of(device).unwrap_or_else(|| id(device));
        let name = name
            .map(|name| store::without_identity_key(name).into())
            .or_else(|| receivers.name_of(&id))
            .unwrap_or_else(|| id.clone());
        let before = receivers.follow(&id, &name)?;
        drop(receivers);
        if let Some(site) = self.models.site.as_ref().filter(|_| remember) {
            site.change_following(|following| _ = following.devices.insert(id, name.clone()))?;
        }
        if let Some(before) = before.filter(|before| before.to_lowercase() != name.to_lowercase()) {
            self.forget_name(&before.to_lowercase());
        }
        Ok(name)
    }

    /// Stops following the device with this `name`, if one has it.
    pub fn unfollow(&self, name: &str) -> Result<(), Failure> {
        let Some(id) = locked(&self.receivers).id_of(name) else { return Ok(()) };
        if let Some(site) = &self.models.site {
            site.change_following(|following| _ = following.devices.remove(&id))?;
        }
        locked(&self.receivers).forget(&id);
        Ok(())
    }

    /// Takes in some `packets`, and tells how many could be used.
    pub fn hear<'a>(
        &self,
        packets: impl IntoIterator<Item = Packet<'a>>,
    ) -> Result<usize, Failure> {
        let mut due = Vec::new();
        // It is held while the scans are taken, so that they stay in order.
        let _in_order = locked(&self.hearing);
        let mut receivers = locked(&self.receivers);
        let now = now();
        let used =
            packets.into_iter().filter(|packet| receivers.hear(packet, now, &mut due)).count();
        drop(receivers);
        self.take_due(due).map(|()| used)
    }

    /// The window of the model in use, if that was trained on packets.
    pub fn model_window(&self) -> Option<f64> {
        self.models.current()?.model.runtime.conventions.window
    }

    /// Takes the scans that time alone has made due.
    pub fn hear_silence(&self) -> Result<(), Failure> {
        let _in_order = locked(&self.hearing);
        let kept = self.model_window();
        let mut receivers = locked(&self.receivers);
        receivers.window = kept.or(receivers.window);
        let due = receivers.tick(now());
        drop(receivers);
        self.take_due(due)
    }

    fn take_due(&self, due: Vec<Due>) -> Result<(), Failure> {
        for Due { name, seconds, readings, alive } in due {
            let posted =
                Posted { device: name, room: None, seconds, is_dated: true, readings, age: None };
            if self.take(posted, Made::FromPackets(alive), true)?
                && locked(&self.receivers).window.is_none()
            {
                self.site()?.change_following(|following| following.window = Some(USUAL_WINDOW))?;
                locked(&self.receivers).window = Some(USUAL_WINDOW);
            }
        }
        Ok(())
    }
}
