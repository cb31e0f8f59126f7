//! Bounds on the figures, which a pipeline can fail on.

use serde_json::Value;

use crate::Evaluation;

/// The figures that are over the answered scans alone, and so get better as a model stops answering.
const OVER_ANSWERS: [&str; 5] = ["mean", "median", "p75", "p95", "mean_radius"];

/// A bound on one of the figures of [`Evaluation::to_json`], such as `mean<=3`.
#[derive(Clone, Debug, PartialEq)]
pub struct Rule {
    key: String,
    is_upper: bool,
    bound: f64,
}

impl std::str::FromStr for Rule {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let form = "a rule is a figure, then <= or >=, then a number, in quotes: 'mean<=3'";
        let (key, bound) = text.split_once("<=").or(text.split_once(">=")).ok_or(form)?;
        let bound =
            bound.trim().parse().ok().filter(|bound: &f64| bound.is_finite()).ok_or(form)?;
        let key = key.trim();
        let keys = Evaluation::figure_names();
        if !keys.iter().any(|known| known == key) {
            return Err(format!("there is no figure `{key}`; there are {}", keys.join(", ")));
        }
        if (key.ends_with("_hit") || key.ends_with("_probability") || key == "coverage")
            && bound > 1.0
        {
            return Err(format!("`{key}` is a share, from 0 to 1"));
        }
        if ["scans", "located"].contains(&key) && bound.fract() != 0.0 {
            return Err(format!("`{key}` is a number of scans, and not a share"));
        }
        Ok(Self { key: key.into(), is_upper: text.contains("<="), bound })
    }
}

impl std::fmt::Display for Rule {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}{}{}", self.key, if self.is_upper { "<=" } else { ">=" }, self.bound)
    }
}

impl Evaluation {
    /// The keys of [`Self::to_json`] that hold one number.
    fn figure_names() -> Vec<String> {
        let nothing = Self::new(Default::default(), Vec::new(), &Default::default()).to_json();
        let figures = nothing.as_object().into_iter().flatten();
        figures
            .filter(|(_, value)| value.is_null() || value.is_number())
            .map(|(key, _)| key.clone())
            .collect()
    }

    /// For each of the `rules` that is broken, a line that says why.
    ///
    /// A scan that heard something and has no answer has no error either. For an upper bound on errors it counts as
    /// infinitely far off, unless a rule on `located` says how many answers are enough.
    pub fn broken(&self, rules: &[Rule]) -> Vec<String> {
        let figures = self.to_json();
        let is_lost =
            |(record, fix): &crate::summary::Pair| !record.scan.is_empty() && !fix.is_answer();
        let lost = self.pairs().filter(is_lost).count();
        let is_excused =
            lost == 0 || rules.iter().any(|rule| rule.key == "located" && !rule.is_upper);
        let why = |rule: &Rule| {
            let Rule { key, is_upper, bound } = rule;
            let Some(value) = figures.get(key).and_then(Value::as_f64) else {
                return Some(format!("{rule} is broken: these scans and answers give no {key}"));
            };
            if if *is_upper { value > *bound } else { value < *bound } {
                return Some(format!("{rule} is broken: {key} is {}", value as f32));
            }
            let is_flattered = *is_upper && !is_excused && OVER_ANSWERS.contains(&key.as_str());
            (is_flattered && self.with_lost(key, lost) > *bound).then(|| format!(
                "{rule} is broken: {lost} of the {} scans heard something and have no answer\n  If that is as it should be, add the rule 'located>={}'.",
                figures["scans"], figures["located"]
            ))
        };
        rules.iter().filter_map(why).collect()
    }

    /// The figure with this `key`, if so many `lost` scans were infinitely far off.
    fn with_lost(&self, key: &str, lost: usize) -> f64 {
        let share =
            [("median", 0.5), ("p75", 0.75), ("p95", 0.95)].into_iter().find(|at| at.0 == key);
        let errors = self.score(|_| true).errors().to_vec().into_iter();
        let errors = errors.chain(std::iter::repeat_n(f64::MAX, lost));
        share.and_then(|(_, share)| survey::quantile(errors, share)).unwrap_or(f64::INFINITY)
    }
}
