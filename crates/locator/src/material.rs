//! What a method learns from, and what it is tried on.

use survey::{Survey, group_of};
use upkeep::Healed;

pub(crate) struct Material {
    /// The survey as it was heard. Only these scans are tried, since none is a guess.
    pub real: Survey,
    /// The same scans as they would sound today, if that differs.
    today: Option<Survey>,
}

impl From<Survey> for Material {
    fn from(real: Survey) -> Self {
        Self { real, today: None }
    }
}

impl From<&Healed> for Material {
    fn from(healed: &Healed) -> Self {
        Self { real: healed.original.clone(), today: Some(healed.survey.clone()) }
    }
}

impl Material {
    /// All that is to be learned from without the records that are `left_out`, today's first. A scan that has changed is
    /// learned both ways, so that a wrong guess takes nothing away.
    pub fn without(&self, left_out: &[usize]) -> Survey {
        let group = group_of(&[left_out.to_vec()], self.real.records.len());
        let today = &self.today.as_ref().unwrap_or(&self.real).records;
        let heard = self.real.records.iter().enumerate();
        let changed = heard
            .filter(|&(number, record)| record.scan.readings() != today[number].scan.readings());
        let kept =
            today.iter().enumerate().chain(changed).filter(|&(number, _)| group[number].is_none());
        self.real.with(kept.map(|(_, record)| record.clone()))
    }

    pub fn lifted(self, db: f32) -> Self {
        Self { real: self.real.lifted(db), today: self.today.map(|today| today.lifted(db)) }
    }
}
