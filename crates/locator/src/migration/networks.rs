//! `zoom` in formats 1 and 2. Its networks stay as they were trained. Hand-set rules made one belief of them and the
//! radio map, and the matcher takes their place.

use runtime::zoom::{Graph, Input, Scorer};
use runtime::{Fitted, Layers};
use store::Archive;
use survey::Survey;

use crate::Error;

/// The `map_share` that stood for all of the map's usual say.
const USUAL_MAP_SHARE: f64 = 0.6;

/// The method with the networks in the `archive`. The `settings` come to say what they mean today.
pub(super) fn with_matcher(
    settings: &mut zoom::Settings,
    survey: &Survey,
    input: Input,
    graph: Graph,
    archive: &mut Archive,
) -> Result<Fitted, Error> {
    store::Error::unless(
        input.is_sound() && input.trust.len() == survey.access_points.len(),
        "zoom",
    )?;
    let choices = graph.windows.len() + survey.levels().len();
    let mut scorers = Vec::new();
    while scorers.is_empty() || archive.has(&format!("choices{}", scorers.len())) {
        let encoder =
            Layers::load(&format!("encoder{}", scorers.len()), input.trust.len(), archive)?;
        let vectors = archive.take_finite(&format!("choices{}", scorers.len()))?;
        store::Error::unless(vectors.len() == choices * encoder.outputs(), "choices")?;
        scorers.push(Scorer::new(&encoder.0, &nn::Panels::of(&vectors, encoder.outputs())));
    }
    settings.map_share = (settings.map_share / USUAL_MAP_SHARE).min(1.0);
    Ok(Fitted::Zoom(settings.with_networks(survey, input, graph, scorers)?.into()))
}
