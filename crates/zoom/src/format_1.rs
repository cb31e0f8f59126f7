//! Converts what a format-1 file holds. Its networks are kept. They depend on values that the format did
//! not store, which therefore stand here and must never change.

use env::Action;
use store::Archive;
use survey::{Point, Survey, Window};

use crate::graph::Graph;
use crate::input::Input;
use crate::places::Places;
use crate::scorer::{Scorer, Sizes};
use crate::{Error, Model, Settings};

const NO_MOVE: u32 = u32::MAX;

impl Model {
    /// The model that format 1 stored, given what it was trained with and on.
    pub fn from_format_1(
        settings: &Settings,
        survey: &Survey,
        archive: &mut Archive,
    ) -> Result<Self, Error> {
        settings.validate()?;
        let places = Places::new(survey)?;
        let enough = (settings.trusted_at as f32).min(places.all.len() as f32 / 20.0).max(1.0);
        let trust =
            survey.places_hearing().into_iter().map(|n| (n as f32 / enough).min(1.0).powi(2));
        let (input, graph) = (
            Input { loudest: 80.0, typical: 35.0, power: 2.0, trust: trust.collect() },
            graph(archive)?,
        );
        let scorers =
            Scorer::load_all(settings, Sizes::of(&input, &graph, &places.layout), archive)?;
        Ok(Self::new(settings, places, input, graph, scorers))
    }
}

/// Format 1 has the first window, and for each window the one that each action leads to.
fn graph(archive: &Archive) -> Result<Graph, store::Error> {
    let (root, moves) = (archive.get::<f64>("tree.root")?, archive.get::<u32>("tree.moves")?);
    let moves = moves.as_chunks::<5>().0;
    let sound = root.len() == 3 && root.iter().all(|value| value.abs() < 1e13) && !moves.is_empty();
    store::Error::unless(sound, "windows")?;
    let mut graph = Graph::default();
    graph.windows = vec![Window::new(Point::new(root[0], root[1]), root[2]); moves.len()];
    for (parent, own) in moves.iter().enumerate() {
        for (action, &child) in
            Action::ALL.into_iter().zip(own).filter(|&(_, &child)| child != NO_MOVE)
        {
            store::Error::unless((parent + 1..moves.len()).contains(&(child as usize)), "windows")?;
            graph.windows[child as usize] = action.apply(graph.windows[parent], 0.5);
        }
        graph.link(own.iter().copied().filter(|&child| child != NO_MOVE));
    }
    Ok(graph)
}
