//! How the matcher does on each source, and how one does that never saw the source's building.

use std::sync::Arc;

use anyhow::Result;
use runtime::zoom::matcher::Matcher;
use survey::{Survey, mean};

use crate::examples::{self, Example};

/// What [`ratios`] are of, for each matcher.
pub const MEASURES: [&str; 4] = ["Between places", "At places", "Test file", "No network"];

/// Fewer examples of a kind than this give no ratio.
const FEWEST: usize = 200;

/// The `matchers`' errors over KNN's: on those `examples` of a `survey` that are not aged, between its places and at
/// them; and on its `test` scans, with the site's network and without.
pub fn ratios(
    matchers: &[Arc<Matcher>],
    examples: &[Example],
    survey: &Survey,
    test: Survey,
) -> Result<Vec<f64>> {
    let lift = survey.lift();
    let survey = survey.clone().lifted(lift);
    let test = test.aligned_with(&survey)?.lifted(lift);
    let error = |points: &dyn Fn(&survey::Scan) -> Option<runtime::belief::Evidence>| {
        let errors = test.records.iter().filter_map(|record| {
            let evidence = points(&record.scan)?;
            Some(evidence.estimate.of(&evidence.points)?.distance(record.position))
        });
        mean(errors).unwrap_or(f64::NAN)
    };
    let knn = examples::knn(&survey)?;
    let knn = error(&|scan| Some(knn.predict(scan, None).ok()??.evidence));

    let mut ratios = Vec::new();
    for is_at_place in [false, true] {
        let alike = || examples.iter().filter(|e| e.is_at_place == is_at_place && !e.is_aged);
        let total = |of: &dyn Fn(&Example) -> f64| {
            alike().map(|e| of(e) / f64::from(e.baseline)).sum::<f64>()
        };
        let knn = if alike().count() < FEWEST { f64::NAN } else { total(&|e| e.knn.into()) };
        ratios.extend(matchers.iter().map(|matcher| total(&|e| e.error(matcher)) / knn));
    }
    for networks in [zoom::Settings::default().networks, 0] {
        let mut zoom = zoom::Settings { networks, ..Default::default() }.fit(&survey, 1)?.zoom;
        for matcher in matchers {
            zoom.matcher = matcher.clone();
            ratios.push(error(&|scan| Some(zoom.find(scan)?.evidence)) / knn);
        }
    }
    Ok(ratios)
}

/// The named `rows` of [`ratios`] for two matchers as a Markdown table, with their geometric means.
pub fn table(mut rows: Vec<(String, Vec<f64>)>) -> String {
    let overall = |column| {
        mean(rows.iter().map(|row| f64::ln(row.1[column])).filter(|log| log.is_finite()))
            .map_or(f64::NAN, f64::exp)
    };
    let overall = (0..2 * MEASURES.len()).map(overall).collect();
    rows.push(("All".into(), overall));
    let line = |(name, ratios): &(String, Vec<f64>)| {
        let cells: String =
            ratios.chunks(2).map(|pair| format!(" {:.3} ({:.3}) |", pair[0], pair[1])).collect();
        format!("| {name} |{}\n", cells.replace("NaN (NaN)", "–"))
    };
    let lines: String = rows.iter().map(line).collect();
    format!("| Source | {} |\n|---|---|---|---|---|\n{lines}", MEASURES.join(" | "))
}
