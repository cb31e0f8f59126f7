//! Sequences: each one's trail on the map, or its rooms one after the other, beside the truth.

use std::collections::HashMap;

use locator::{Fix, Model};
use plot::{Figure, Ink, Mark, Panel};
use survey::{Label, Observation, Tags};

use terminal::console::note;

/// The longest so many sequences are drawn.
const MOST: usize = 6;

type Step<'a> = (&'a Observation, &'a Fix);

/// The `fixes` of `scans`, whose true positions are in the model's frame.
pub fn draw(model: &Model, scans: &[Observation], fixes: &[Fix]) -> Figure {
    let mut sequences = survey::sequences(scans.iter().map(|observation| &observation.scan));
    if sequences.len() > MOST {
        note(format_args!(
            "note: the figure shows the {MOST} longest of {} sequences",
            sequences.len()
        ));
        sequences.sort_by_key(|sequence| std::cmp::Reverse(sequence.len()));
        sequences.truncate(MOST);
    }
    let steps =
        |sequence: &Vec<usize>| sequence.iter().map(|&scan| (&scans[scan], &fixes[scan])).collect();
    let sequences: Vec<Vec<Step>> = sequences.iter().map(steps).collect();
    let has_trails = fixes.iter().any(|fix| fix.position.is_some());
    let panel =
        |steps: &Vec<Step>| if has_trails { trail(model, steps) } else { rooms(model, steps) };
    Figure::new(
        if has_trails { "Trails" } else { "Rooms" },
        3,
        sequences.iter().map(panel).collect(),
    )
}

fn title(steps: &[Step]) -> String {
    match &steps[0].0.scan.tags {
        Tags { walk: Some(walk), .. } => format!("walk {walk}"),
        Tags { device: Some(device), .. } => format!("device {device}"),
        _ => String::new(),
    }
}

/// It is drawn over the floor that most of its answers are on.
fn trail(model: &Model, steps: &[Step]) -> Panel {
    let mut floors = HashMap::new();
    steps
        .iter()
        .filter(|step| step.1.is_answer())
        .for_each(|step| *floors.entry(&step.1.level).or_insert(0) += 1);
    let floor =
        steps.iter().map(|step| &step.1.level).max_by_key(|level| floors.get(level)).cloned();
    let answers: Vec<_> = steps.iter().filter_map(|step| step.1.position).collect();
    let truths: Vec<_> = steps.iter().filter_map(|step| step.0.truth.position).collect();
    plot::trail_map(model.survey(), &floor.unwrap_or_default(), &answers, &truths)
        .titled(title(steps))
}

/// Each answer at its probability, in its room's colour. The true rooms are a strip above them.
fn rooms(model: &Model, steps: &[Step]) -> Panel {
    const STRIP: f64 = 1.08;
    let mut names: Vec<&Label> = model.runtime.rooms().iter().map(|room| &room.room).collect();
    names.extend(steps.iter().map(|step| &step.0.truth.room).filter(|room| room.is_some()));
    let mut seen = std::collections::HashSet::new();
    names.retain(|name| seen.insert(*name));
    let dots = |(series, name): (usize, &&Label)| {
        let numbered = || (1..).map(f64::from).zip(steps);
        let answers = numbered().filter(|(_, step)| step.1.room == **name);
        let truths =
            numbered().filter(|(_, step)| step.0.truth.room == **name).map(|(x, _)| (x, STRIP));
        let points =
            answers.filter_map(|(x, step)| Some((x, step.1.room_probability?))).chain(truths);
        Mark::dots(name.as_deref().unwrap_or_default(), Ink::Series(series), 2.5, points)
    };
    let has_truth = steps.iter().any(|step| step.0.truth.room.is_some());
    Panel::new(
        if has_truth { "scan (the top row is the true room)" } else { "scan" },
        "probability of the answer",
    )
    .y_range(0.0, STRIP + 0.05)
    .titled(title(steps))
    .with_all(names.iter().enumerate().map(dots))
}
