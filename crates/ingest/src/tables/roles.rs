//! Which columns hold positions, labels, and a long table's addresses and strengths.

use super::Plan;
use super::headers;
use crate::error::{listed, quoted};
use crate::{Error, Options, Role};

impl Plan {
    pub(super) fn find_roles(&mut self, options: &Options) -> Result<(), Error> {
        for (role, name) in &options.map {
            let column =
                self.headers.iter().position(|header| header.to_lowercase() == name.to_lowercase());
            let absent = || {
                Error::new(
                    format!("{} is to be `{}`, but is not a header", quoted(name), role.name()),
                    format!("The headers are {}.", listed(&self.headers)),
                )
            };
            let column = column.filter(|&column| self.is_free(column)).ok_or_else(absent)?;
            self.roles.insert(*role, column);
        }
        let mapped: Vec<Role> = self.roles.keys().copied().collect();
        let position_is_mapped = self.axes().is_some();
        let named: Vec<usize> = (0..self.headers.len())
            .filter(|&column| headers::is_role(&self.headers[column]))
            .collect();
        // Backwards, so that `level` is the signal in a long file, and the floor in any other.
        for role in Role::ALL.into_iter().rev().filter(|role| !mapped.contains(role)) {
            let rank =
                |&column: &usize| Some((headers::rank(&self.headers[column], role)?, column));
            let mut found: Vec<_> =
                named.iter().filter(|&&column| self.is_free(column)).filter_map(rank).collect();
            found.sort_unstable();
            let has = |role| {
                mapped.contains(&role)
                    || named
                        .iter()
                        .any(|&column| headers::rank(&self.headers[column], role).is_some())
            };
            if role >= Role::Ap && !(has(Role::Rssi) && Role::RADIO.into_iter().any(has))
                || role.is_coordinate() && position_is_mapped
            {
                continue;
            }
            match found[..] {
                [(1.., first), (_, second), ..] if role.is_coordinate() => {
                    let name = role.name();
                    let first = quoted(&self.headers[first]);
                    let second = quoted(&self.headers[second]);
                    return Err(Error::new(
                        format!("both {first} and {second} could be `{name}`"),
                        format!("Choose with `--map {name}=HEADER`."),
                    ));
                }
                [(_, column), ..] => drop(self.roles.insert(role, column)),
                [] => {}
            }
        }
        let is_vague = |column: &usize| headers::is_vague(&self.headers[*column]);
        if self.axes().is_some()
            && !mapped.contains(&Role::Room)
            && self.roles.get(&Role::Room).is_some_and(is_vague)
        {
            self.roles.remove(&Role::Room);
        }
        self.settle_receiver(&mapped)?;
        // A wide table may note the device's own address and its signal level beside the readings.
        let sure = |header: &&String| headers::is_reading(header);
        let is_chosen = |(column, header): (usize, &String)| {
            self.is_free(column)
                && options
                    .aps
                    .as_ref()
                    .is_some_and(|aps| aps.matches_with(header, headers::ANY_CASE))
        };
        if !mapped.contains(&Role::Ap)
            && (self.headers.iter().enumerate().any(is_chosen)
                || self.headers.iter().filter(sure).count() > 1)
        {
            self.roles.retain(|role, _| !Role::RADIO.contains(role));
            if let Some(column) = self.roles.remove(&Role::Rssi)
                && headers::rank(&self.headers[column], Role::Floor).is_some()
            {
                self.roles.entry(Role::Floor).or_insert(column);
            }
        }
        Ok(())
    }

    /// Beside a receiver, an address may be the device that it heard, or an access point that it scanned.
    fn settle_receiver(&mut self, mapped: &[Role]) -> Result<(), Error> {
        let Some(&receiver) = self.roles.get(&Role::Receiver) else { return Ok(()) };
        // Networks were scanned, whatever else has a name that a receiver might have.
        let has_networks =
            self.headers.iter().any(|header| headers::squeezed(header).ends_with("ssid"));
        if has_networks
            && !mapped.contains(&Role::Receiver)
            && headers::rank(&self.headers[receiver], Role::Receiver) > Some(0)
        {
            self.roles.remove(&Role::Receiver);
            return Ok(());
        }
        let address =
            Role::RADIO.into_iter().find(|&role| role != Role::Receiver && self.has(role));
        if let Some(address) = address.filter(|_| !mapped.contains(&Role::Receiver)) {
            self.roles.remove(&Role::Receiver);
            if self.has(Role::Time)
                && !(self.has(Role::Device) || self.has(Role::Scan) || mapped.contains(&address))
            {
                let [heard, receiver] =
                    [self.roles[&address], receiver].map(|column| quoted(&self.headers[column]));
                return Err(Error::new(
                    format!(
                        "{heard} may be a device that a fixed {receiver} heard, or an access point"
                    ),
                    "For packets, name it with `--map device=HEADER`.\nFor access points, name it with `--map ap=HEADER`.",
                ));
            }
        } else if !self.has(Role::Device) {
            let is_id = |&column: &usize| {
                self.is_free(column)
                    && ["id", "tag", "tagid"].contains(&&*headers::squeezed(&self.headers[column]))
            };
            let device = (0..self.headers.len()).find(is_id);
            self.roles.extend(device.map(|column| (Role::Device, column)));
        }
        Ok(())
    }
}
