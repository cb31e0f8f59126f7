//! The kinds of experiment. A new one is a file here that defines a `KIND`, listed in [`ALL`].

mod ablation;
mod cdf;
mod curves;
mod generalise;
mod neighbours;
mod resolution;
mod robustness;
mod search;
mod sites;
mod splits;
mod suite;

// What several kinds share.
mod claims;
mod grid;
mod learning_curves;

use survey::setting::Invalid;

use crate::kind::Kind;

const ALL: &[Kind] = &[
    ablation::KIND,
    cdf::KIND,
    curves::KIND,
    generalise::KIND,
    neighbours::KIND,
    resolution::KIND,
    robustness::KIND,
    search::KIND,
    sites::KIND,
    splits::KIND,
    suite::KIND,
];

pub(crate) fn named(name: &str) -> Result<&'static Kind, Invalid> {
    ALL.iter().find(|kind| kind.name == name).ok_or_else(|| {
        let names: Vec<&str> = ALL.iter().map(|kind| kind.name).collect();
        Invalid {
            name: "kind",
            value: name.into(),
            expected: format!("one of {}", names.join(", ")),
        }
    })
}
