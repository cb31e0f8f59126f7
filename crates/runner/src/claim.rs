//! Something the paper says, and whether the seeds bear it out.

use crate::statistics::Sample;

pub(crate) struct Claim {
    pub says: String,
    pub measured: String,
    /// Quantities that are all above zero if it is true, each with a value for every seed. There are
    /// none if the run is too short to tell.
    pub margins: Vec<Sample>,
}

impl Claim {
    /// It holds if the 95% interval of every margin lies above zero, and fails if one lies below.
    pub fn verdict(&self) -> &'static str {
        if self.margins.is_empty() {
            return "Cannot tell from this run";
        }
        match self.margins.iter().map(Sample::interval).collect::<Option<Vec<_>>>() {
            Some(intervals) if intervals.iter().all(|&(low, _)| low > 0.0) => "Holds",
            Some(intervals) if intervals.iter().any(|&(_, high)| high < 0.0) => "Fails",
            Some(_) => "Too close to call",
            None if self.margins.iter().all(|margin| margin.mean() > 0.0) => {
                "One seed, which agrees"
            }
            None => "One seed, which disagrees",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_verdict_follows_students_interval() {
        // Three values a step apart have an interval of ±4.303/√3 = ±2.484 steps.
        let around = |mean: f64| [mean - 1.0, mean, mean + 1.0].into_iter().collect::<Sample>();
        for (margins, verdict) in [
            (vec![around(2.5), around(9.0)], "Holds"),
            (vec![around(2.47), around(9.0)], "Too close to call"),
            (vec![around(-2.47)], "Too close to call"),
            (vec![around(0.0), around(-2.5)], "Fails"),
            (vec![Sample::from_iter([9.0])], "One seed, which agrees"),
        ] {
            let claim = Claim { says: String::new(), measured: String::new(), margins };
            assert_eq!(claim.verdict(), verdict);
        }
    }
}
